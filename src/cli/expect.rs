//! `sim --expect`: conditions that every particle must meet.

use std::collections::BTreeMap;

use super::Failure;
use crate::module::{PREFIX, lex};
use crate::sim::{Simulation, to_json};

pub struct Expectations<'a>(pub &'a [String]);

impl Expectations<'_> {
    fn named(&self) -> impl Iterator<Item = (String, &String)> {
        self.0
            .iter()
            .enumerate()
            .map(|(index, condition)| (format!("{PREFIX}expect_{index}"), condition))
    }

    pub fn probes(&self) -> BTreeMap<String, String> {
        self.named()
            .map(|(name, condition)| (name, condition.clone()))
            .collect()
    }

    /// Refuses a condition that applies to no emitter, because it could never fail.
    pub fn require_sense(&self, simulation: &Simulation) -> Result<(), Failure> {
        let program = simulation.program();
        let is_unusable = |(name, _): &(String, _)| {
            program.debugging.probe_errors.contains_key(name)
                || program
                    .emitters
                    .iter()
                    .all(|emitter| emitter.layout.column(name).is_none())
        };
        self.named()
            .find(is_unusable)
            .map_or(Ok(()), |(name, condition)| {
                let why = program
                    .debugging
                    .probe_errors
                    .get(&name)
                    .map_or("it applies to no emitter", String::as_str);
                Err(Failure::Usage(format!(
                    "in the expectation `{condition}`: {why}"
                )))
            })
    }

    /// Finds the first condition that fails, and reports the lowest particle id that fails it.
    pub fn check(&self, simulation: &Simulation) -> Result<(), String> {
        for (name, condition) in self.named() {
            let (program, status) = (simulation.program(), simulation.read_status()?);
            for (index, emitter) in program.whole_emitters().iter_enumerated() {
                let Some(column) = emitter.layout.column(&name) else {
                    continue;
                };
                let count = status.whole_counts(program, index).alive;
                let (holds, ids) = (
                    simulation.read_whole_column(index, column, &status)?,
                    simulation.read_whole_column(index, emitter.layout.id(), &status)?,
                );
                let failing = || (0..holds.len()).filter(|slot| holds[*slot] == 0);
                let instances = emitter
                    .instance_column()
                    .map(|column| simulation.read_whole_column(index, column, &status))
                    .transpose()?;
                let instance = |slot: usize| instances.as_ref().map(|instances| instances[slot]);
                let Some(slot) = failing().min_by_key(|slot| (instance(*slot), ids[*slot])) else {
                    continue;
                };
                let mut message = format!(
                    "the expectation `{condition}` fails in step {} for particle {} of `{}`{} ({} of {count} fail)",
                    simulation.step,
                    ids[slot],
                    emitter.name,
                    instance(slot)
                        .map(|instance| format!(" in instance {instance}"))
                        .unwrap_or_default(),
                    failing().count()
                );
                let tokens = lex(condition);
                for column in emitter
                    .layout
                    .stored()
                    .filter(|column| tokens.iter().any(|token| token.text == column.name))
                {
                    let (words, size) = (
                        simulation.read_whole_column(index, column, &status)?,
                        column.default.len(),
                    );
                    message += &format!(
                        "\n  Particle.{} = {}",
                        column.name,
                        to_json(&column.ty, &words[slot * size..][..size])
                    );
                }
                return Err(message);
            }
        }
        Ok(())
    }
}
