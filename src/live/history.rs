//! Records every input to a run that does not come from its files, so the run can be replayed.

use std::collections::BTreeMap;

use index_vec::IndexVec;

use crate::program::{Program, Value, ValueId};
use crate::scene::EmitterId;
use crate::sim::{Simulation, Viewpoint};

#[derive(Clone)]
pub enum Change {
    /// Sets a value by its path. `None` restores the value in the file.
    Value(String, Option<Vec<u32>>),
    Viewpoint(Viewpoint),
}

impl Change {
    fn apply_to(&self, overrides: &mut BTreeMap<String, Vec<u32>>) {
        match self {
            Self::Value(path, Some(words)) => drop(overrides.insert(path.clone(), words.clone())),
            Self::Value(path, None) => drop(overrides.remove(path)),
            Self::Viewpoint(_) => {}
        }
    }
}

#[derive(Clone, Default)]
pub struct History {
    /// Each change, with the number of steps that had been taken before it.
    changes: Vec<(u32, Change)>,
    /// The number of changes that are applied. After a seek backwards, the rest are in the future.
    applied: usize,
    /// The values that are set by hand now.
    pub overrides: BTreeMap<String, Vec<u32>>,
}

impl History {
    /// Adds a change at the current step, and discards all later changes.
    pub fn record(&mut self, step: u32, change: Change) {
        self.changes.truncate(self.applied);
        self.changes.push((step, change));
    }

    /// Adds a viewpoint at the current step. Values that were set at later steps are the user's
    /// latest choice, so they apply from now.
    pub fn record_viewpoint(&mut self, step: u32, viewpoint: Viewpoint) {
        let ahead = self
            .changes
            .split_off(self.applied)
            .into_iter()
            .map(|(_, change)| change);
        let values = ahead.filter(|change| matches!(change, Change::Value(..)));
        self.changes.extend(
            values
                .chain([Change::Viewpoint(viewpoint)])
                .map(|change| (step, change)),
        );
    }

    /// The values that are set by hand, also those that were set at a later step.
    pub fn latest(&self) -> BTreeMap<String, Vec<u32>> {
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
            self.applied += 1;
            match change {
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

    /// Drops the override of each value that a save changed, so the file wins.
    pub fn yield_to_files(&mut self, old: &Program, new: &Program) {
        let stands = |path: &str| match (
            old.value_at(path).map(|index| &old.values[index]),
            new.value_at(path).map(|index| &new.values[index]),
        ) {
            (Some(old), Some(new)) => {
                (&old.ty, &old.words, &old.curve) == (&new.ty, &new.words, &new.curve)
            }
            _ => false,
        };
        let keep = |(_, change): &(u32, Change)| !matches!(change, Change::Value(path, _) if !stands(path));
        self.applied = self.changes[..self.applied]
            .iter()
            .filter(|change| keep(change))
            .count();
        self.changes.retain(keep);
        self.overrides.retain(|path, _| stands(path));
    }
}
