//! The small part of the state that is read often: counts, system and emitter attributes, and the
//! first fault.

use std::fmt;

use serde::Serialize;

use super::Simulation;
use crate::gpu::{BufferRange, Readback};
use crate::program::{Dispatch, FaultKind, Program, Variable, fault_record, record};
use crate::scene::EmitterId;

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
        write!(
            f,
            "`{}` in {}/{} ",
            self.module,
            self.emitter.as_deref().unwrap_or("system"),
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
            .map_or(Ok(()), |id| write!(f, " for particle {id}"))
    }
}

/// The fault record, followed by the state buffer.
pub struct Status(Vec<u32>);

impl Status {
    fn state(&self, offset: u32) -> &[u32] {
        &self.0[fault_record::WORDS + offset as usize..]
    }

    pub fn counts(&self, program: &Program, emitter: EmitterId) -> Counts {
        let words = self.state(program.emitters[emitter].record.words.start);
        let word = |at: u32| words[at as usize];
        let earlier = u64::from(word(record::EARLIER_BIRTHS))
            | u64::from(word(record::EARLIER_BIRTHS + 1)) << 32;
        Counts {
            alive: word(record::COUNT),
            spawned: earlier + u64::from(word(record::SPAWNED)),
            dropped: word(record::DROPPED),
        }
    }

    pub(super) fn next_id(&self, program: &Program, emitter: EmitterId) -> u32 {
        self.state(program.emitters[emitter].record.words.start + record::SPAWNED)[0]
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
        named: &'a [(String, u32)],
    ) -> impl Iterator<Item = (&'a str, u32)> + Clone {
        named
            .iter()
            .map(|(name, offset)| (name.as_str(), self.state(*offset)[0]))
    }

    pub fn value<'a>(&'a self, variable: &'a Variable) -> &'a [u32] {
        variable.offset.map_or(&variable.default, |offset| {
            &self.state(offset)[..variable.default.len()]
        })
    }

    /// The fault of the particle with the lowest id.
    fn fault(&self, program: &Program, steps_submitted: u64) -> Option<Fault> {
        let place = !self.0[fault_record::PASS] as usize;
        let pass = program
            .schedule
            .get(place >> fault_record::ITERATION_BITS)?;
        let kernel = pass
            .kernels
            .iter()
            .map(|kernel| &program.kernels[*kernel])
            .find(|kernel| !kernel.sites.is_empty())?;
        let ids = self.0[fault_record::FIRST_SITE..]
            .iter()
            .map(|inverted| !inverted);
        let (site, id) = match kernel.dispatch {
            Dispatch::Once => (
                kernel
                    .sites
                    .get(place % (1 << fault_record::ITERATION_BITS))?,
                0,
            ),
            _ => kernel.sites.iter().zip(ids).min_by_key(|(_, id)| *id)?,
        };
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
            stage: kernel.stage().into(),
            module: site.module.clone(),
            particle: (kernel.dispatch != Dispatch::Once && cell.is_none()).then_some(id),
            cell,
            attribute: site.attribute.clone(),
            span: site.span.clone(),
            // The GPU has only the low half of the number.
            step: steps_submitted.saturating_sub(
                (steps_submitted as u32)
                    .wrapping_sub(self.0[fault_record::STEP])
                    .into(),
            ),
        })
    }
}

impl Simulation {
    fn status_ranges(&self) -> [BufferRange<'_>; 2] {
        [
            (&self.buffers.atomics, 0, fault_record::WORDS as u32),
            (&self.buffers.state, 0, self.program().buffers.state),
        ]
    }

    /// Waits for the GPU.
    pub fn read_status(&self) -> Result<Status, String> {
        Readback::now(&self.gpu, &self.status_ranges()).map(Status)
    }

    /// Waits for the steps so far, and takes note of a fault in them.
    pub fn sync(&mut self) -> Result<Status, String> {
        self.read_status()
            .inspect(|status| self.notice_fault(status))
    }

    /// The GPU did nothing in the steps after a fault, so they do not count.
    fn notice_fault(&mut self, status: &Status) {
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
        }
    }

    /// Discards the pending readback.
    pub fn forget(&mut self, simulation: &Simulation) {
        self.readback = Self::new(simulation).readback;
    }

    pub fn update(&mut self, simulation: &mut Simulation) {
        if let Some(status) = self.readback.take().map(Status) {
            if simulation.fault.is_none() {
                simulation.notice_fault(&status);
            }
            self.latest = Some(status);
        }
        self.readback
            .request(&simulation.gpu, &simulation.status_ranges());
    }
}
