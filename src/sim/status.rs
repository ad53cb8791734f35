//! The small part of the state that is read often: counts, system and emitter attributes, and the
//! first fault.

use std::fmt;

use serde::Serialize;

use super::Simulation;
use crate::gpu::{BufferRange, Readback};
use crate::program::{
    BufferKind, Dispatch, Effect, Emitter, FaultKind, Program, Variable, fault_record,
    instance_record, record,
};
use crate::scene::{EffectId, EmitterId};

#[derive(Clone, Copy, Default, Serialize)]
pub struct Counts {
    pub alive: u32,
    pub spawned: u64,
    pub dropped: u32,
}

#[derive(Clone, Debug, Serialize)]
pub struct Fault {
    pub kind: FaultKind,
    /// `None` in a system stack.
    pub emitter: Option<String>,
    /// In an effect: its name, and the instance's order of birth.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effect: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instance: Option<u32>,
    pub stage: String,
    pub module: String,
    pub particle: Option<u32>,
    /// In a stage over a grid.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell: Option<[u32; 3]>,
    pub attribute: Option<String>,
    /// Counted from 1, and 0 in the warm-up.
    pub step: u64,
    /// The module's `main`, or the `assert` that failed.
    #[serde(skip)]
    pub span: Option<crate::source::Span>,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.step {
            0 => write!(f, "in the warm-up, "),
            step => write!(f, "in step {step}, "),
        }?;
        let system = self
            .effect
            .as_ref()
            .map_or("system".into(), |effect| format!("{effect}/system"));
        write!(
            f,
            "`{}` in {}/{} ",
            self.module,
            self.emitter.as_ref().unwrap_or(&system),
            self.stage
        )?;
        match self.kind {
            FaultKind::NonFinite => {
                write!(
                    f,
                    "made `{}` NaN or infinite",
                    self.attribute.as_deref().unwrap_or("a value")
                )
            }
            FaultKind::LoopBudget => {
                write!(
                    f,
                    "ran over the budget of 60,000 loop iterations, or over the driver's own limit,"
                )
            }
            FaultKind::Assertion => write!(
                f,
                "failed the assertion at {}",
                self.span
                    .iter()
                    .map(|span| format!("{span:?}"))
                    .collect::<String>()
            ),
            FaultKind::ParentIndex => {
                write!(f, "set a `parent_index` that is not below `link_index`")
            }
            FaultKind::IterationLimit => {
                write!(f, "asked for more iterations than its `max_iterations`")
            }
        }?;
        self.cell
            .iter()
            .try_for_each(|cell| write!(f, " in cell {cell:?}"))?;
        self.particle
            .map_or(Ok(()), |id| write!(f, " for particle {id}"))?;
        self.instance
            .map_or(Ok(()), |instance| write!(f, " in instance {instance}"))
    }
}

pub struct Status {
    /// The fault record, followed by the state buffer.
    pub(super) words: Vec<u32>,
    pub(super) stamp: Option<super::idle::Stamp>,
}

impl Status {
    pub(super) fn state(&self, offset: u32) -> &[u32] {
        &self.words[fault_record::WORDS + offset as usize..]
    }

    /// The sum of a word over all places of an effect.
    pub(super) fn total(&self, program: &Program, effect: Option<EffectId>, offset: u32) -> u64 {
        program
            .bases(effect, BufferKind::State)
            .map(|base| u64::from(self.state(base + offset)[0]))
            .sum()
    }

    /// A word of an emitter's record, for each place.
    pub(super) fn record_words(
        &self,
        program: &Program,
        emitter: EmitterId,
        word: u32,
    ) -> impl Iterator<Item = u32> {
        let emitter = &program.emitters[emitter];
        program
            .bases(emitter.effect, BufferKind::State)
            .map(move |base| self.state(base + emitter.record.words.start + word)[0])
    }

    /// For each place, the slots of its living particles.
    pub fn living_slots(
        &self,
        program: &Program,
        emitter: EmitterId,
    ) -> impl Iterator<Item = std::ops::Range<u32>> {
        let room = program.emitters[emitter].layout.room;
        (0..)
            .zip(self.record_words(program, emitter, record::COUNT))
            .map(move |(place, count): (u32, u32)| place * room..place * room + count)
    }

    /// In an effect, the sums over all instances so far.
    pub fn counts(&self, program: &Program, emitter: EmitterId) -> Counts {
        let emitter = &program.emitters[emitter];
        let total =
            |word: u32| self.total(program, emitter.effect, emitter.record.words.start + word);
        Counts {
            alive: total(record::COUNT) as u32,
            spawned: total(record::SPAWNED)
                + total(record::EARLIER_BIRTHS)
                + (total(record::EARLIER_BIRTHS + 1) << 32),
            dropped: total(record::DROPPED).try_into().unwrap_or(u32::MAX),
        }
    }

    /// Includes the counts of the emitter's extra pages.
    pub fn whole_counts(&self, program: &Program, emitter: EmitterId) -> Counts {
        Counts {
            alive: program
                .pages(emitter)
                .map(|page| self.counts(program, page).alive)
                .sum(),
            ..self.counts(program, emitter)
        }
    }

    /// The counter values for an emitter's `events` or `handlers`.
    pub fn counters<'a>(
        &'a self,
        program: &'a Program,
        emitter: &'a Emitter,
        named: &'a [(String, u32)],
    ) -> impl Iterator<Item = (&'a str, u64)> + Clone {
        named
            .iter()
            .map(|(name, offset)| (name.as_str(), self.total(program, emitter.effect, *offset)))
    }

    /// `base` is that of an instance, or else 0.
    pub fn value<'a>(&'a self, variable: &'a Variable, base: u32) -> &'a [u32] {
        variable.offset.map_or(&variable.default, |offset| {
            &self.state(base + offset)[..variable.default.len()]
        })
    }

    /// The fault of the particle with the lowest id.
    fn fault(&self, program: &Program, steps_submitted: u64) -> Option<Fault> {
        let place = !self.words[fault_record::PASS] as usize;
        let pass = program
            .schedule
            .get(place >> fault_record::ITERATION_BITS)?;
        let kernel = pass
            .kernels
            .iter()
            .map(|kernel| &program.kernels[*kernel])
            .find(|kernel| !kernel.sites.is_empty())?;
        let ids = self.words[fault_record::FIRST_SITE..]
            .iter()
            .map(|inverted| !inverted);
        let mut sites = kernel.sites.iter().zip(ids);
        let (site, mut id) = match kernel.dispatch.is_single() {
            true => sites.nth(place % (1 << fault_record::ITERATION_BITS))?,
            false => sites.min_by_key(|(_, id)| *id)?,
        };
        let effect = kernel.effect.map(|effect| &program.effects[effect]);
        let instance = effect.map(|effect| {
            // As `fault_key` in `shaders/instances/instances.wgsl` packs them.
            let id_bits = Effect::id_bits(effect.places);
            let base = effect.base(BufferKind::State, (id >> id_bits).min(effect.places - 1));
            let spawned = |emitter: EmitterId| {
                self.state(base + program.emitters[emitter].record.words.start + record::SPAWNED)[0]
            };
            let newest = kernel.emitter.map_or(0, spawned).wrapping_sub(1);
            id = newest.wrapping_sub(newest.wrapping_sub(id) % (1 << id_bits));
            self.state(base + instance_record::NUMBER)[0]
        });
        let cell = kernel.emitter.and_then(|emitter| match kernel.dispatch {
            Dispatch::Cells(grid) => Some(program.emitters[emitter].grids[grid].shape.resolution),
            _ => None,
        });
        let cell = cell.map(|sides| [id % sides.x, id / sides.x % sides.y, id / sides.x / sides.y]);
        Some(Fault {
            kind: site.kind,
            emitter: kernel
                .emitter
                .map(|index| program.emitters[index].name.clone()),
            effect: effect.map(|effect| effect.name.clone()),
            instance,
            // An effect's handler is named after its effect.
            stage: match kernel.emitter {
                None => kernel.name[effect.map_or(0, |effect| effect.name.len() + 1)..]
                    .trim_start_matches("system/")
                    .into(),
                Some(_) => kernel.stage().into(),
            },
            module: site.module.clone(),
            particle: (!kernel.dispatch.is_single() && cell.is_none()).then_some(id),
            cell,
            attribute: site.attribute.clone(),
            span: site.span.clone(),
            // The GPU has only the low half of the number.
            step: steps_submitted.saturating_sub(
                (steps_submitted as u32)
                    .wrapping_sub(self.words[fault_record::STEP])
                    .into(),
            ),
        })
    }
}

impl Simulation {
    pub(super) fn status_ranges(&self) -> [BufferRange<'_>; 2] {
        [
            (&self.buffers.atomics, 0, fault_record::WORDS as u32),
            (&self.buffers.state, 0, self.program().buffers.state),
        ]
    }

    /// Waits for the GPU.
    pub fn read_status(&self) -> Result<Status, String> {
        Readback::now(&self.gpu, &self.status_ranges()).map(|words| Status {
            words,
            stamp: self.stamp(),
        })
    }

    /// Waits for the steps so far, and takes note of a fault in them.
    pub fn sync(&mut self) -> Result<Status, String> {
        self.read_status()
            .inspect(|status| self.notice_fault(status))
    }

    /// The GPU did nothing in the steps after a fault, so they do not count.
    pub fn notice_fault(&mut self, status: &Status) {
        self.notice_idleness(status);
        self.fault = self.fault.take().or_else(|| {
            let fault = status.fault(self.program(), self.steps_with_warmup())?;
            Some(Fault {
                step: fault.step.saturating_sub(self.warmed.steps),
                ..fault
            })
        });
        self.step = self.fault.as_ref().map_or(self.step, |fault| fault.step);
    }
}

/// Polls a simulation's status without waiting, so it lags by a frame or two.
pub struct Monitor {
    readback: Readback,
    stamp: Option<super::idle::Stamp>,
    pub latest: Option<Status>,
}

impl Monitor {
    pub fn new(simulation: &Simulation) -> Self {
        let words = simulation
            .status_ranges()
            .iter()
            .map(|(_, _, words)| words)
            .sum();
        Self {
            readback: Readback::new(&simulation.gpu, words),
            latest: None,
            stamp: None,
        }
    }

    /// Discards the pending readback.
    pub fn forget(&mut self, simulation: &Simulation) {
        self.readback = Self::new(simulation).readback;
    }

    pub fn update(&mut self, simulation: &mut Simulation) {
        if let Some(status) = self.readback.take().map(|words| Status {
            words,
            stamp: self.stamp,
        }) {
            if simulation.fault.is_none() {
                simulation.notice_fault(&status);
            }
            self.latest = Some(status);
        }
        if !self.readback.is_pending() {
            self.stamp = simulation.stamp();
        }
        self.readback
            .request(&simulation.gpu, &simulation.status_ranges());
    }
}
