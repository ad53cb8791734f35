//! Swaps a new version in, between two steps and all or nothing.

use std::time::Instant;

use super::builder::{Build, Outcome};
use super::history::History;
use super::{Event, OnReload, Running, Session};
use crate::compile::{Control, Options, Program};
use crate::render::SceneRenderer;
use crate::sim::{Carry, Checkpoint, Monitor, Simulation};
use crate::source::Diagnostic;

impl Session {
    /// Takes in what the background has built, and says whether there was anything.
    pub fn poll(&mut self) -> bool {
        let outcomes: Vec<Outcome> = std::iter::from_fn(|| self.background.as_mut()?.next(false)).collect();
        let any = !outcomes.is_empty();
        outcomes.into_iter().for_each(|outcome| self.receive(outcome));
        self.take_osc();
        self.send_options();
        any
    }

    /// Changes the edits. The next `poll` has them built if they differ.
    pub(super) fn edit(&mut self, change: impl FnOnce(&mut Options)) {
        let before = self.options.clone();
        change(&mut self.options);
        self.has_unsent_options |= self.options != before;
    }

    /// One build at a time, so that a dragged key does not queue a hundred.
    fn send_options(&mut self) {
        if let Some(background) = self.background.as_mut().filter(|background| !background.has_pending_options())
            && std::mem::take(&mut self.has_unsent_options)
        {
            background.edit(self.options.clone());
        }
    }

    /// Whether the running version has all the edits.
    pub fn is_up_to_date(&self) -> bool {
        self.background.as_ref().is_none_or(|background| !background.has_pending_options() && !self.has_unsent_options)
    }

    /// Waits until the edits are in place.
    pub(super) fn await_options(&mut self) {
        while !self.is_up_to_date() {
            self.send_options();
            let Some(outcome) = self.background.as_mut().and_then(|background| background.next(true)) else { return };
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
        let (mut phases, swap_started) = (build.as_ref().map(|build| build.phases).unwrap_or_default(), Instant::now());
        let notices = build.and_then(|build| {
            let start = build.executable.program.file.span(0..0);

            diagnostics.accept(
                self.install(build, saved_at.is_some())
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
                phases.swapping = swap_started.elapsed().as_secs_f64() * 1e3;
                phases.waiting = (milliseconds - phases.compiling - phases.driver - phases.swapping).max(0.0);
                self.events.push(Event::Reloaded { milliseconds, phases, compiled, notices, warnings: diagnostics });
            }
            (notices, _) => self.events.extend(notices.into_iter().flatten().map(Event::Notice)),
        }
    }

    /// Returns notices about what could not be kept.
    fn install(&mut self, build: Build, is_save: bool) -> Result<Vec<String>, String> {
        let executable = build.executable.clone();
        let program = &executable.program;
        let Some(Running { simulation: old, build: old_build, .. }) = &self.running else {
            self.overlay = program.overlay.clone();
            return self.start(build, self.history.clone(), false);
        };
        let (old_executable, step, fault) = (old.executable.clone(), old.step, old.fault.clone());
        if !is_save && old_build.options.simulates_like(&build.options) {
            let notices = self.start(build, self.history.clone(), true)?;
            self.require_running()?.simulation.fault = fault;
            return Ok(notices);
        }
        let mode = if is_save { self.on_reload } else { OnReload::Keep };
        // A faulted state is of no use.
        let step = fault.as_ref().map_or(step, |fault| fault.step - 1);
        if mode == OnReload::Keep && fault.is_some() {
            self.seek(step)?;
        }
        let mut history = self.history.clone();
        history.yield_to_files(&old_executable.program, program);
        match mode {
            OnReload::Keep => {}
            OnReload::Restart => history.start_over(),
            OnReload::Replay => history.go_to(0),
        }
        let mut notices = self.start(build.clone(), history.clone(), mode == OnReload::Keep)?;
        self.rewind.forget_from(0);
        self.rewind.is_spliced = mode == OnReload::Keep;
        let faulting = if mode == OnReload::Keep && fault.is_some() { self.state_that_faults_next()? } else { None };
        if mode == OnReload::Keep {
            notices.extend(fault.as_ref().map(|_| format!("went back to step {step}")));
        }
        if mode == OnReload::Replay || faulting.is_some() {
            // The last good step may have been past saving already.
            let (kept_history, known_events) = (history.clone(), self.events.len());
            history.go_to(0);
            self.start(build.clone(), history, false)?;
            self.seek(step)?;
            let still_faults =
                faulting.is_some() && (self.fault().is_some() || self.state_that_faults_next()?.is_some());
            match faulting.filter(|_| still_faults) {
                // Then the code is to blame, not the state.
                Some(kept) => {
                    self.start(build, kept_history, false)?;
                    self.require_running()?.simulation.restore(&kept);
                    self.events.truncate(known_events);
                    self.rewind.forget_from(0);
                }
                None => {
                    notices = vec![format!("simulated again up to step {}", self.require_running()?.simulation.step)]
                }
            }
        }
        self.playing |= fault.is_some() && std::mem::take(&mut self.clock.stopped_by_fault);
        self.yield_options(&old_executable.program, program);
        Ok(notices)
    }

    /// Takes a step to see, and then takes it back.
    fn state_that_faults_next(&mut self) -> Result<Option<Checkpoint>, String> {
        let simulation = &mut self.require_running()?.simulation;
        let Some(now) = simulation.checkpoint(None) else { return Ok(None) };
        simulation.submit_step(None);
        simulation.sync()?;
        let faults = simulation.fault.is_some();
        simulation.restore(&now);
        Ok(faults.then_some(now))
    }

    /// Where a save changes something that was changed by hand, the file wins.
    fn yield_options(&mut self, old: &Program, new: &Program) {
        let overrides = self.history.overrides.clone();
        let curve_in = |program: &Program, path: &str| {
            program.inputs().find_map(|input| match &input.control {
                Control::Curve(curve) if input.path == path => Some(curve.clone()),
                _ => None,
            })
        };
        self.edit(|options| {
            let items = || new.outline.iter().flat_map(|stack| &stack.items);
            options.switches.retain(|path, on| items().any(|item| item.path == *path && item.enabled_in_file != *on));
            options.given.retain(|path| overrides.contains_key(path));
            options.curves.retain(|path, _| curve_in(new, path).is_some_and(|curve| curve_in(old, path) == Some(curve)));
        });
        if old.overlay != new.overlay {
            self.set_overlay(new.overlay.clone());
        }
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
        self.run(simulation, build);
        self.history = history;
        Ok(notices)
    }

    pub(super) fn run(&mut self, simulation: Simulation, build: Build) {
        let scene_renderer = SceneRenderer::new(&self.gpu, &simulation, build.pipelines.clone(), &self.overlay);
        self.running = Some(Running { monitor: Monitor::new(&simulation), simulation, scene_renderer, build });
    }
}

/// The stacks whose code is new.
fn changed_stacks(old: &Program, new: &Program) -> Vec<String> {
    let stacks = new.kernels.iter().filter(|kernel| kernel.is_stack);
    let changed = stacks
        .filter(|kernel| !old.kernels.iter().any(|before| (&before.name, before.key) == (&kernel.name, kernel.key)));
    // A handler has several kernels, and runs `particle_spawn` too.
    let mut listed = std::collections::BTreeSet::new();
    let renderers = |program: &Program| -> Vec<(String, u64)> {
        let renderers = program.emitters.iter().flat_map(|emitter| &emitter.renderers);
        renderers
            .filter(|renderer| renderer.has_material)
            .map(|renderer| (renderer.name.clone(), renderer.material_key))
            .collect()
    };
    let (before, mut materials) = (renderers(old), renderers(new));
    materials.retain(|material| !before.contains(material));
    let stacks = changed.filter(|kernel| listed.insert(&kernel.name)).map(|kernel| kernel.name.clone());
    stacks.chain(materials.into_iter().map(|(name, _)| name)).collect()
}
