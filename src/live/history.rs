//! Records every input to a run that does not come from its files, so the run can be replayed.

use std::collections::{BTreeMap, BTreeSet};

use index_vec::IndexVec;

use super::renames::{Dropped, Renames};
use crate::program::{Program, Value, ValueId};
use crate::scene::EmitterId;
use crate::sim::{InstanceRequest, Simulation, Viewpoint};

const MAX_CHANGES: usize = 200_000;

/// The words of the values that are set by hand, by path.
pub type Overrides = BTreeMap<String, Vec<u32>>;

#[derive(Clone)]
pub enum Change {
    /// Sets a value by its path. `None` restores the value in the file.
    Value(String, Option<Vec<u32>>),
    Viewpoint(Viewpoint),
    Spawn(InstanceRequest),
}

impl Change {
    fn path(&self) -> Option<&str> {
        if let Self::Value(path, _) = self {
            Some(path)
        } else {
            None
        }
    }

    fn apply_to(&self, overrides: &mut Overrides) {
        match self {
            Self::Value(path, Some(words)) => drop(overrides.insert(path.clone(), words.clone())),
            Self::Value(path, None) => drop(overrides.remove(path)),
            Self::Viewpoint(_) | Self::Spawn(_) => {}
        }
    }
}

#[derive(Clone, Default)]
pub struct History {
    /// Each change, with the number of steps that had been taken before it.
    changes: Vec<(u64, Change)>,
    /// The number of changes that are applied. After a seek backwards, the rest are in the future.
    applied: usize,
    /// The values that are set by hand now.
    pub overrides: Overrides,
}

impl History {
    /// Adds a change at the present. It replaces later changes of the same value, and later camera
    /// moves. Other values, and spawns, keep their steps.
    pub fn record(&mut self, step: u64, change: Change) {
        let ahead = self.changes.split_off(self.applied);
        let kept: Vec<_> = ahead
            .into_iter()
            .filter(|(_, later)| match later {
                Change::Value(..) => later.path() != change.path(),
                Change::Viewpoint(_) => false,
                Change::Spawn(_) => true,
            })
            .collect();
        self.changes.push((step, change));
        self.changes.extend(kept);
    }

    /// Replaces every change of a value by one before the first step. The run must start again.
    pub fn hold_from_start(&mut self, path: &str, words: Option<Vec<u32>>) {
        self.changes
            .retain(|(_, change)| change.path() != Some(path));
        self.changes
            .insert(0, (0, Change::Value(path.into(), words)));
        self.go_to(0);
    }

    /// Whether a value was set after the start.
    pub fn has_later_values(&self) -> bool {
        self.changes
            .iter()
            .any(|(step, change)| *step > 0 && change.path().is_some())
    }

    /// Bounds the memory of a long run: of the older half, only each value's last change is kept.
    /// Returns whether it removed any, which makes earlier positions invalid.
    pub fn trim(&mut self) -> bool {
        if self.applied < MAX_CHANGES {
            return false;
        }
        let (mut seen, old) = (BTreeSet::new(), self.changes.drain(..MAX_CHANGES / 2));
        let kept: Vec<_> = old
            .rev()
            .filter(|(_, change)| {
                !matches!(change, Change::Spawn(_)) && seen.insert(change.path().map(String::from))
            })
            .collect();
        self.applied = self.applied + kept.len() - MAX_CHANGES / 2;
        self.changes.splice(..0, kept.into_iter().rev());
        true
    }

    /// Adds a viewpoint at the current step. Values that were set at later steps are the user's
    /// latest choice, so they apply from now.
    pub fn record_viewpoint(&mut self, step: u64, viewpoint: Viewpoint) {
        let ahead = self.changes.split_off(self.applied).into_iter();
        let (spawns, ahead): (Vec<_>, Vec<_>) =
            ahead.partition(|(_, change)| matches!(change, Change::Spawn(_)));
        let ahead = ahead.into_iter().map(|(_, change)| change);
        let values = ahead.filter(|change| matches!(change, Change::Value(..)));
        self.changes.extend(
            values
                .chain([Change::Viewpoint(viewpoint)])
                .map(|change| (step, change)),
        );
        self.changes.extend(spawns);
    }

    /// The values that are set by hand, also those that were set at a later step.
    pub fn latest(&self) -> Overrides {
        let mut latest = self.overrides.clone();
        self.changes[self.applied..]
            .iter()
            .for_each(|(_, change)| change.apply_to(&mut latest));
        latest
    }

    /// Applies the changes that are due, and returns the emitters that they restarted.
    pub fn catch_up(&mut self, simulation: &mut Simulation) -> Vec<EmitterId> {
        let mut restarted = Vec::new();
        while let Some((_, change)) = self
            .changes
            .get(self.applied)
            .filter(|(step, _)| *step <= simulation.step)
        {
            // The camera has no part in the warm-up, which is over before the first frame.
            if change.path().is_none() && simulation.warmup_left() > 0 {
                break;
            }
            self.applied += 1;
            match change {
                Change::Spawn(request) => simulation.requests.start(request.clone()),
                Change::Viewpoint(viewpoint) => simulation.viewpoint = Some(viewpoint.clone()),
                Change::Value(path, _) => {
                    change.apply_to(&mut self.overrides);
                    if let Some(index) = simulation.program().value_at(path) {
                        let value = self.overridden(&simulation.program().values[index]);
                        restarted.extend(simulation.set_value(index, value));
                    }
                }
            }
        }
        restarted
    }

    fn overridden(&self, value: &Value) -> Value {
        match self.overrides.get(&value.path) {
            Some(words) => Value {
                words: words.clone(),
                curve: None,
                ..value.clone()
            },
            None => value.clone(),
        }
    }

    /// A program's values, with the overrides applied.
    pub fn values(&self, program: &Program) -> IndexVec<ValueId, Value> {
        program
            .values
            .iter()
            .map(|value| self.overridden(value))
            .collect()
    }

    pub fn position(&self) -> usize {
        self.applied
    }

    /// Moves to an earlier recorded position. 0 is before the first step.
    pub fn go_to(&mut self, position: usize) {
        self.applied = position.min(self.changes.len());
        self.overrides.clear();
        for (_, change) in &self.changes[..self.applied] {
            change.apply_to(&mut self.overrides);
        }
    }

    /// Begins a new run, in which the latest values hold from the start.
    pub fn start_over(&mut self) {
        self.overrides = self.latest();
        self.changes = self
            .overrides
            .iter()
            .map(|(path, words)| (0, Change::Value(path.clone(), Some(words.clone()))))
            .collect();
        self.applied = self.changes.len();
    }

    /// Follows a save. A value moves with its item, but if the save changed it too, the file wins.
    /// Returns the values that are lost.
    pub fn carry_over(&mut self, old: &Program, new: &Program, renames: &Renames) -> Vec<Dropped> {
        let in_new = |path: &str| Some(&new.values[new.value_at(&renames.apply(path)?)?]);
        let new_path = |path: &str| {
            let (old, new) = (&old.values[old.value_at(path)?], in_new(path)?);
            ((&old.ty, &old.words, &old.curve) == (&new.ty, &new.words, &new.curve))
                .then(|| new.path.clone())
        };
        let lost = self
            .latest()
            .into_iter()
            .filter(|(path, _)| new_path(path).is_none());
        let dropped = lost.filter_map(|(path, words)| match in_new(&path) {
            Some(saved) if saved.curve.is_none() && saved.words == words => None,
            found => Some(Dropped {
                path,
                is_in_file: found.is_some(),
            }),
        });
        let dropped = dropped.collect();

        let carry = |(step, change): (u64, Change)| match change {
            Change::Value(path, words) => Some((step, Change::Value(new_path(&path)?, words))),
            other => Some((step, other)),
        };
        let ahead = self.changes.split_off(self.applied);
        self.changes = std::mem::take(&mut self.changes)
            .into_iter()
            .filter_map(carry)
            .collect();
        self.go_to(self.changes.len());
        self.changes.extend(ahead.into_iter().filter_map(carry));
        dropped
    }
}
