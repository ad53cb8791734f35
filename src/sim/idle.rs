//! What the CPU has learned about emitters and effects that have nothing to do, so that it can leave
//! out their dispatches. Those would have no effect, so no result depends on when it learns this.

use index_vec::IndexVec;

use super::simulation::Simulation;
use super::status::Status;
use crate::program::{
    Dispatch, Kernel, Needs, When, effect_counters, instance_record, record, scan,
};
use crate::scene::{EffectId, EmitterId};
use crate::source::Version;

#[derive(Default)]
pub struct Idleness {
    /// Names the steps since the CPU last interfered with the run. `None` until one is recorded.
    run: Option<Version>,
    steps_in_run: u64,
    /// What follows holds only in this loop of the system.
    loop_index: u32,
    emitters: IndexVec<EmitterId, Quiet>,
    /// The particles that each emitter last had.
    counts: IndexVec<EmitterId, u32>,
    effects: IndexVec<EffectId, Activity>,
}

#[derive(Clone, Copy, PartialEq)]
enum Activity {
    Changing,
    /// Its instances run on, but none starts or changes.
    Steady,
    Ended,
}

struct Quiet {
    /// It has no births in the steps before this.
    until: u64,
    is_empty: bool,
}

/// When a status was taken.
#[derive(Clone, Copy)]
pub struct Stamp {
    run: Version,
    steps_in_run: u64,
    steps: u64,
    loop_index: u32,
}

impl Idleness {
    pub fn note_step(&mut self) {
        self.run.get_or_insert_with(Version::unique);
        self.steps_in_run += 1;
    }
}

impl Simulation {
    fn loop_of(&self, step: i64) -> u32 {
        self.program().loops.place(self.timeline_step(step)).0
    }

    /// For a status that is copied after the steps so far.
    pub(super) fn stamp(&self) -> Option<Stamp> {
        Some(Stamp {
            run: self.idleness.run?,
            steps_in_run: self.idleness.steps_in_run,
            steps: self.steps_with_warmup(),
            loop_index: self.loop_of(self.last_step()),
        })
    }

    pub(super) fn notice_idleness(&mut self, status: &Status) {
        let Some(Stamp {
            run,
            steps_in_run,
            steps,
            loop_index,
        }) = status
            .stamp
            .filter(|stamp| Some(stamp.run) == self.idleness.run)
        else {
            return;
        };
        let program = self.program();
        let emitters = program.emitters.iter_enumerated().map(|(id, emitter)| {
            let word = |word: u32| status.state(emitter.record.words.start + word)[0];
            let is_foreseeable = emitter.effect.is_none()
                && emitter.handlers.is_empty()
                && emitter.user_times.is_empty()
                && emitter.page_of.is_none()
                && !program.is_paged(id);
            match is_foreseeable {
                true => Quiet {
                    until: steps + u64::from(word(record::QUIET_STEPS)),
                    is_empty: word(record::COUNT) == 0 && word(record::REMAINS) == 0,
                },
                false => Quiet {
                    until: 0,
                    is_empty: false,
                },
            }
        });
        let mut effects = IndexVec::new();
        for effect in &program.effects {
            let is_steady = match effect.parent {
                Some(parent) => effects[parent] == Activity::Ended,
                // An instance that was moved comes to rest in the step after.
                None => {
                    !effect.has_handlers
                        && steps_in_run > 1
                        && status.state(effect.counters.start + effect_counters::IS_BUSY)[0]
                            != effect_counters::HAS_STARTS
                }
            };
            effects.push(
                match status.state(effect.summary + instance_record::PLACES_IN_USE)[0] {
                    _ if !is_steady => Activity::Changing,
                    0 => Activity::Ended,
                    _ => Activity::Steady,
                },
            );
        }
        self.idleness = Idleness {
            run: Some(run),
            steps_in_run: self.idleness.steps_in_run,
            loop_index,
            emitters: emitters.collect(),
            counts: program
                .emitters
                .iter()
                .map(|emitter| status.state(emitter.record.words.start + record::COUNT)[0])
                .collect(),
            effects,
        };
    }

    /// Call it before a step is recorded.
    pub(super) fn forget_idleness_of_other_loops(&mut self) {
        if self.loop_of(self.step as i64) != self.idleness.loop_index {
            self.idleness = Idleness {
                run: self.idleness.run,
                steps_in_run: self.idleness.steps_in_run,
                ..Idleness::default()
            };
        }
    }

    /// A scan gives the same result with any number of tiles, so spare capacity need not cost any.
    pub(super) fn fitted_dispatch(&self, kernel: &Kernel) -> Dispatch {
        let count = kernel
            .emitter
            .filter(|_| kernel.scans_bits)
            .and_then(|emitter| self.idleness.counts.get(emitter));
        match (kernel.dispatch, count) {
            (Dispatch::Scan { segments, tiles }, Some(count)) => Dispatch::Scan {
                segments,
                tiles: tiles.min(scan::tiles(count / 32, segments)),
            },
            (dispatch, _) => dispatch,
        }
    }

    /// Whether a kernel is sure to have no effect in the next step.
    pub(super) fn is_idle(&self, kernel: &Kernel) -> bool {
        let activity = |effect| {
            self.idleness
                .effects
                .get(effect)
                .copied()
                .unwrap_or(Activity::Changing)
        };
        match (kernel.needs, kernel.effect) {
            (Needs::Changes(effect), _) => return activity(effect) != Activity::Changing,
            (_, Some(effect)) => return activity(effect) == Activity::Ended,
            _ => {}
        }
        let is_idle = |emitter: &EmitterId| {
            let quiet = self
                .idleness
                .emitters
                .get(*emitter)
                .filter(|quiet| self.steps_with_warmup() < quiet.until);
            quiet.is_some_and(|quiet| kernel.needs == Needs::Births || quiet.is_empty)
        };
        let has_not_started = |member: &EmitterId| !self.is_due(When::EmitterRuns(*member));
        kernel.needs != Needs::Nothing
            && kernel.emitter.iter().all(is_idle)
            && kernel
                .members
                .iter()
                .all(|member| is_idle(member) || has_not_started(member))
    }
}
