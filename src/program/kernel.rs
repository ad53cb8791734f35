//! Compute kernels, and the passes that run them.

use std::sync::Arc;

use super::ids::{KernelId, ValueId};
use super::value::ParamsBlock;
use crate::scene::{EffectId, EmitterId};
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Kernel {
    /// Such as `sparks/particle_update`.
    pub name: String,
    /// Whether it runs a stack, not just bookkeeping.
    pub is_stack: bool,
    /// Whether its table starts with its emitter's timing.
    pub reads_clock: bool,
    /// Whether it is a scan over a bit for each living particle of its emitter.
    pub scans_bits: bool,
    pub code: Arc<str>,
    /// Equal for kernels whose code differs only in comments and spacing.
    pub key: u64,
    pub emitter: Option<EmitterId>,
    /// The effect whose instances it runs for.
    pub effect: Option<EffectId>,
    /// In a batch, the emitters that it runs for.
    pub members: Vec<EmitterId>,
    pub needs: Needs,
    pub dispatch: Dispatch,
    pub params: ParamsBlock,
    /// The faults that it can report, by number.
    pub sites: Vec<Site>,
}

impl Kernel {
    /// Its name without its owner's, such as `particle_update`.
    pub fn stage(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or_default()
    }
}

/// What there must be in a step, for a kernel to have any effect.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Needs {
    Nothing,
    Births,
    Particles,
    /// An instance that starts or changes.
    Changes(EffectId),
}

/// How a kernel is dispatched. All but `Once`, `Groups`, `Scan` and `Pool` are indirect: the GPU writes
/// their sizes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dispatch {
    Births,
    Particles,
    Chains,
    /// The particles that move when dead ones are removed.
    Movers,
    /// The cells of one of the emitter's grids.
    Cells(usize),
    Groups(u32),
    /// One workgroup, which may set the sizes of the other dispatches.
    Once,
    /// As `shaders/common/scan.wgsl` describes. It may set the sizes of the other dispatches too.
    Scan {
        segments: u32,
        tiles: u32,
    },
    /// A workgroup for each member of a batch, with the buffers that they share.
    Pool(u32),
    /// An invocation for each of an effect's places that is in use, or a workgroup for each.
    Places,
    PlaceGroups,
    /// Some workgroups for each place that must be reset.
    Resets,
}

impl Dispatch {
    /// Padded, because each emitter binds its own part at an aligned offset.
    pub const WORDS_PER_EMITTER: u32 = 64;

    /// Whether it runs once for the scene, or for each instance, and not for particles or cells.
    pub fn is_single(self) -> bool {
        matches!(
            self,
            Self::Once | Self::Places | Self::PlaceGroups | Self::Scan { .. }
        )
    }

    /// How many dispatches it takes.
    pub fn count(self) -> u32 {
        if matches!(self, Self::Scan { tiles: 2.., .. }) {
            2
        } else {
            1
        }
    }

    pub fn needs(self) -> Needs {
        match self {
            Self::Births => Needs::Births,
            Self::Particles | Self::Chains | Self::Movers | Self::Pool(_) => Needs::Particles,
            _ => Needs::Nothing,
        }
    }

    /// For an indirect dispatch, the offset of its arguments in words.
    pub fn offset(self, emitter: EmitterId) -> Option<u32> {
        let entry = match self {
            Self::Births => 0,
            Self::Particles => 1,
            Self::Chains => 2,
            Self::Movers => 3,
            Self::Cells(grid) => 4 + grid as u32,
            _ => return None,
        };
        Some(emitter.raw() * Self::WORDS_PER_EMITTER + entry * 4)
    }
}

/// Kernels that run in turn and are timed together.
#[derive(Clone, Debug)]
pub struct Pass {
    pub name: String,
    pub kernels: Vec<KernelId>,
    pub when: When,
    pub substep: u32,
    pub iterations: Iterations,
}

#[derive(Clone, Copy, Debug)]
pub enum When {
    Always,
    SystemStarts,
    /// The two steps before an emitter starts.
    EmitterIsNext(EmitterId),
    EmitterStarts(EmitterId),
    EmitterRuns(EmitterId),
    /// Runs only while the mouse holds one of the emitter's particles.
    Grabbed(EmitterId),
}

#[derive(Clone, Copy, Debug)]
pub enum Iterations {
    Fixed(u32),
    Value(ValueId),
}

/// A place in a kernel that can report a fault.
#[derive(Clone, Debug)]
pub struct Site {
    pub kind: FaultKind,
    /// The stack item's name.
    pub module: String,
    pub attribute: Option<String>,
    /// The source code to show for the fault.
    pub span: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FaultKind {
    NonFinite,
    LoopBudget,
    IterationLimit,
    Assertion,
    ParentIndex,
}
