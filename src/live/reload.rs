//! Swaps a new version in, between two steps and all or nothing.

use super::builder::{Build, Outcome};
use super::history::History;
use super::{Event, OnReload, Running, Session};
use crate::compile::{Edits, Program};
use crate::draw::Painter;
use crate::sim::{Carry, Monitor, Simulation};
use crate::source::Diagnostic;

impl Session {
    /// Takes in what the background has built, and says whether there was anything.
    pub fn poll(&mut self) -> bool {
        let outcomes: Vec<Outcome> = std::iter::from_fn(|| self.background.as_mut()?.next(false)).collect();
        let any = !outcomes.is_empty();
        outcomes.into_iter().for_each(|outcome| self.receive(outcome));
        any
    }

    /// Changes the edits, and has them built if they differ.
    pub(super) fn edit(&mut self, change: impl FnOnce(&mut Edits)) {
        let before = self.edits.clone();
        change(&mut self.edits);
        if let Some(background) = self.background.as_mut().filter(|_| self.edits != before) {
            background.edit(self.edits.clone());
        }
    }

    /// Waits until the edits are in place.
    pub(super) fn await_edits(&mut self) {
        while let Some(outcome) = self
            .background
            .as_mut()
            .filter(|background| background.has_pending_edits())
            .and_then(|background| background.next(true))
        {
            self.receive(outcome);
        }
    }

    pub(super) fn receive(&mut self, outcome: Outcome) {
        let Outcome { build, mut diagnostics, saved_at } = outcome;
        let had_errors = self.diagnostics.has_errors();
        let compiled = self
            .running
            .as_ref()
            .zip(build.as_ref())
            .map(|(old, new)| changed_stacks(old.simulation.program(), &new.executable.program));
        let notices = build.and_then(|build| {
            let start = build.executable.program.file.span(0..0);
            let mode = if saved_at.is_some() { self.on_reload } else { OnReload::Keep };
            diagnostics.accept(
                self.install(build, mode)
                    .map_err(|why| Diagnostic::error(&start, format!("the scene cannot start: {why}"))),
            )
        });
        self.diagnostics = diagnostics.clone();
        match (notices, compiled) {
            _ if diagnostics.has_errors() => {
                self.events.extend((saved_at.is_some() || !had_errors).then_some(Event::Error(diagnostics)))
            }
            (Some(_), None) => self.events.push(Event::Loaded(diagnostics)),
            (Some(notices), Some(compiled)) if saved_at.is_some() || had_errors => {
                let milliseconds = saved_at.map_or(0.0, |saved_at| saved_at.elapsed().as_secs_f64() * 1e3);
                self.events.push(Event::Reloaded { milliseconds, compiled, notices, warnings: diagnostics });
            }
            (notices, _) => self.events.extend(notices.into_iter().flatten().map(Event::Notice)),
        }
    }

    /// Returns notices about what could not be kept.
    fn install(&mut self, build: Build, mode: OnReload) -> Result<Vec<String>, String> {
        let mut history = self.history.clone();
        let program = &build.executable.program;
        let Some(old) = self.running.as_ref().map(|running| &running.simulation) else {
            return self.start(build, history, false);
        };
        history.yield_to_files(old.program(), program);
        let items = || program.outline.iter().flat_map(|stack| &stack.items);
        let switches = self
            .edits
            .switches
            .iter()
            .filter(|(path, on)| items().any(|item| item.path == **path && item.enabled_in_file != **on));
        let switches = switches.map(|(path, on)| (path.clone(), *on)).collect();

        // A faulted state is of no use, so the run is repeated with the new code up to the last good step.
        let last_good_step = old.fault.as_ref().map(|fault| fault.step - 1);
        let notices = match (mode, last_good_step) {
            (OnReload::Keep, None) => self.start(build, history, true)?,
            (OnReload::Restart, _) => {
                history.start_over();
                self.start(build, history, false)?
            }
            _ => {
                let step = last_good_step.unwrap_or(old.step);
                history.rewind();
                self.start(build, history, false)?;
                self.seek(step)?;
                vec![format!("simulated again up to step {step}")]
            }
        };
        self.playing |= last_good_step.is_some() && std::mem::take(&mut self.clock.stopped_by_fault);
        let overrides = self.history.overrides.clone();
        self.edit(|edits| {
            edits.switches = switches;
            edits.given.retain(|path| overrides.contains_key(path));
        });
        Ok(notices)
    }

    /// Replaces the running simulation, unless the new one cannot be made.
    pub(super) fn start(&mut self, build: Build, history: History, keep_state: bool) -> Result<Vec<String>, String> {
        let carry = match self.running.as_ref().map(|running| &running.simulation) {
            Some(old) if keep_state => Carry::State(old),
            Some(old) => Carry::Memory(old),
            None => Carry::Nothing,
        };
        let values = history.values(&build.executable.program);
        let (simulation, notices) = Simulation::new(&self.gpu, build.executable.clone(), values, carry)?;
        let painter = Painter::new(&self.gpu, &simulation, build.pipelines.clone(), &self.overlay);
        self.running = Some(Running { monitor: Monitor::new(&simulation), simulation, painter, build });
        self.history = history;
        Ok(notices)
    }
}

/// The stacks whose code is new.
fn changed_stacks(old: &Program, new: &Program) -> Vec<String> {
    let stacks = new.kernels.iter().filter(|kernel| kernel.is_stack);
    let changed = stacks
        .filter(|kernel| !old.kernels.iter().any(|before| (&before.name, before.key) == (&kernel.name, kernel.key)));
    // A handler has several kernels, and runs `particle_spawn` too.
    let mut listed = std::collections::BTreeSet::new();
    changed.filter(|kernel| listed.insert(&kernel.name)).map(|kernel| kernel.name.clone()).collect()
}
