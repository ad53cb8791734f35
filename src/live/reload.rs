//! Swaps a new version in, between two steps. If that fails, the old version keeps running.

use std::collections::HashSet;
use std::time::Instant;

use super::builder::{Build, Outcome, Trigger};
use super::history::History;
use super::renames::{Dropped, Renames};
use super::{Event, OnReload, Running, Session};
use crate::program::Program;
use crate::render::SceneRenderer;
use crate::sim::{Carry, Checkpoint, Monitor, Simulation};

impl Session {
    /// Applies finished background builds, and returns whether there were any.
    pub fn poll(&mut self) -> bool {
        let outcomes: Vec<Outcome> =
            std::iter::from_fn(|| self.background.as_mut()?.next(false)).collect();
        let any = !outcomes.is_empty();
        outcomes
            .into_iter()
            .for_each(|outcome| self.receive(outcome));
        self.take_osc();
        self.send_options();
        any
    }

    /// Installs what the builder has made, and reports it.
    pub(super) fn receive(&mut self, outcome: Outcome) {
        let Outcome {
            build,
            mut diagnostics,
            trigger,
            started,
        } = outcome;
        if trigger == Trigger::Edit && !self.accepts_edit(build.as_ref(), &diagnostics) {
            return;
        }
        let (had_errors, swap_started) = (self.diagnostics.has_errors(), Instant::now());
        let event = build.and_then(|build| {
            let old = self
                .running
                .as_ref()
                .map(|running| running.simulation.executable.clone());
            let (new, mut phases) = (build.executable.clone(), build.phases);
            let mut notices = match self.install(build.clone(), trigger) {
                Ok(notices) => notices,
                Err(why) => {
                    let why = format!("the scene cannot start: {why}");
                    match trigger {
                        Trigger::Edit => self.refuse_edit(why),
                        _ => diagnostics.error(&new.program.file.span(0..0), why),
                    }
                    return None;
                }
            };
            notices.extend(self.adopt_text(&build, trigger));
            match old {
                _ if diagnostics.has_errors() => None,
                None => Some(Event::Loaded(diagnostics.clone())),
                Some(old) if trigger != Trigger::Options || had_errors => {
                    let compiled = changed_stacks(&old.program, &new.program);
                    let milliseconds = started.elapsed().as_secs_f64() * 1e3;
                    phases.swapping = swap_started.elapsed().as_secs_f64() * 1e3;
                    phases.waiting =
                        (milliseconds - phases.compiling - phases.driver - phases.swapping)
                            .max(0.0);
                    Some(Event::Reloaded {
                        milliseconds,
                        phases,
                        compiled,
                        notices,
                        warnings: diagnostics.clone(),
                    })
                }
                Some(_) => {
                    self.events.extend(notices.into_iter().map(Event::Notice));
                    None
                }
            }
        });
        // A change of options, or an edit, does not repeat the errors of the files.
        let is_new_error = diagnostics.has_errors() && (trigger == Trigger::Watcher || !had_errors);
        self.events
            .extend(event.or(is_new_error.then(|| Event::Error(diagnostics.clone()))));
        self.diagnostics = diagnostics;
    }

    /// Returns notices about what could not be kept.
    fn install(&mut self, build: Build, trigger: Trigger) -> Result<Vec<String>, String> {
        let (new, is_save) = (build.executable.clone(), trigger != Trigger::Options);
        let Some(Running {
            simulation,
            build: running,
            ..
        }) = &self.running
        else {
            self.overlay = new.program.overlay.clone();
            return self.start(build, self.history.clone(), false);
        };
        let (old, fault) = (simulation.executable.clone(), simulation.fault.clone());

        // A build that only changes what can be inspected does not affect the run.
        if !is_save && running.options.simulates_like(&build.options) {
            let notices = self.start(build, self.history.clone(), true)?;
            self.require_running()?.simulation.fault = fault;
            return Ok(notices);
        }

        // The state after a fault is unusable, so the run resumes from the step before it.
        let step = fault
            .as_ref()
            .map_or(simulation.step, |fault| fault.step.saturating_sub(1));
        let step = self
            .clock
            .goal
            .filter(|_| self.clock.is_replaying)
            .unwrap_or(step);
        let is_at_start = step == 0 && simulation.warmed.steps > 0;
        let mode = match if is_save {
            self.on_reload
        } else {
            OnReload::Keep
        } {
            OnReload::Keep
                if is_at_start || self.clock.is_replaying || self.editing.must_replay() =>
            {
                OnReload::Replay
            }
            mode => mode,
        };
        let recovers = mode == OnReload::Keep && fault.is_some();
        if recovers {
            self.seek(step)?;
        }
        let mut history = self.history.clone();
        let renames = Renames::new(&old.program, &new.program);
        let dropped = history.carry_over(&old.program, &new.program, &renames);
        match mode {
            OnReload::Keep => {}
            OnReload::Restart => history.start_over(),
            OnReload::Replay => history.go_to(0),
        }

        let mut notices = self.start(build.clone(), history, mode == OnReload::Keep)?;
        self.rewind.forget_from(0);
        self.rewind.is_spliced = mode == OnReload::Keep;
        if mode == OnReload::Restart {
            self.clock.forget_goal();
        } else if mode == OnReload::Replay && self.has_frames {
            self.clock.replay_to(step);
        } else if mode == OnReload::Replay {
            notices = vec![self.simulate_again(build, step)?];
        } else if recovers {
            notices.push(format!("went back to step {step}"));
            notices = self
                .replay_if_state_is_broken(build, step)?
                .map_or(notices, |notice| vec![notice]);
        }

        self.playing |= fault.is_some() && std::mem::take(&mut self.clock.stopped_by_fault);
        let values = self.history.latest();
        self.change_options(|options| {
            let given = options.given.iter().filter_map(|path| renames.apply(path));
            options.given = given.filter(|path| values.contains_key(path)).collect();
        });
        if old.program.overlay != new.program.overlay {
            self.set_overlay(new.program.overlay.clone());
        }
        // What the user's own edit or save replaces needs no notice.
        let is_own = trigger == Trigger::Edit || self.editing.is_saving;
        notices.extend(dropped.iter().filter(|_| !is_own).map(Dropped::notice));
        Ok(notices)
    }

    /// Runs from the start up to a step, and returns a notice of that.
    fn simulate_again(&mut self, build: Build, step: u64) -> Result<String, String> {
        let mut history = self.history.clone();
        history.go_to(0);
        self.start(build, history, false)?;
        self.seek(step)?;
        Ok(format!("simulated again up to step {}", self.steps_taken()))
    }

    /// The old code may have corrupted the state before the fault showed. If the next step faults
    /// from the kept state but not from a fresh run, this switches to the fresh run and returns a
    /// notice.
    fn replay_if_state_is_broken(
        &mut self,
        build: Build,
        step: u64,
    ) -> Result<Option<String>, String> {
        let Some(kept) = self.state_that_faults_next()? else {
            return Ok(None);
        };
        let (history, known_events) = (self.history.clone(), self.events.len());
        let notice = self.simulate_again(build.clone(), step)?;
        if self.fault().is_none() && self.state_that_faults_next()?.is_none() {
            return Ok(Some(notice));
        }
        self.start(build, history, false)?;
        self.require_running()?.simulation.restore(&kept);
        self.events.truncate(known_events);
        self.rewind.forget_from(0);
        Ok(None)
    }

    /// A checkpoint of the present state, if the next step faults. That step is taken and then
    /// undone.
    fn state_that_faults_next(&mut self) -> Result<Option<Checkpoint>, String> {
        let simulation = &mut self.require_running()?.simulation;
        let Some(now) = simulation.checkpoint(None) else {
            return Ok(None);
        };
        simulation.submit_step(None);
        simulation.sync()?;
        let faults = simulation.fault.is_some();
        simulation.restore(&now);
        Ok(faults.then_some(now))
    }

    /// Replaces the running simulation, unless the new one cannot be made.
    pub(super) fn start(
        &mut self,
        build: Build,
        history: History,
        keep_state: bool,
    ) -> Result<Vec<String>, String> {
        let carry = match self.running.as_ref().map(|running| &running.simulation) {
            Some(old) if keep_state => Carry::State(old),
            Some(old) => Carry::Memory(old),
            None => Carry::Nothing,
        };
        let values = history.values(&build.executable.program);
        let (simulation, notices) =
            Simulation::new(&self.gpu, build.executable.clone(), values, carry)?;
        self.run(simulation, build);
        self.history = history;
        Ok(notices)
    }

    pub(super) fn run(&mut self, simulation: Simulation, build: Build) {
        let scene_renderer = SceneRenderer::new(
            &self.gpu,
            &simulation,
            build.pipelines.clone(),
            &self.overlay,
        );
        self.running = Some(Running {
            monitor: Monitor::new(&simulation),
            simulation,
            scene_renderer,
            build,
        });
        self.apply_visibility();
    }
}

/// The names of the stacks and materials whose code is new.
fn changed_stacks(old: &Program, new: &Program) -> Vec<String> {
    fn keys(program: &Program) -> impl Iterator<Item = (&String, u64)> {
        let stacks = program
            .kernels
            .iter()
            .filter(|kernel| kernel.is_stack)
            .map(|kernel| (&kernel.name, kernel.key));
        let renderers = program.renderers().filter(|renderer| renderer.has_material);
        stacks.chain(renderers.map(|renderer| (&renderer.name, renderer.material_key)))
    }
    // A handler has several kernels of one name, and also one for `particle_spawn`.
    let (known, mut listed) = (keys(old).collect::<HashSet<_>>(), HashSet::new());
    keys(new)
        .filter(|key| !known.contains(key) && listed.insert(key.0))
        .map(|(name, _)| name.clone())
        .collect()
}
