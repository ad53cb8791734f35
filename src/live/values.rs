//! Values that are set by hand. They lie over the file's, and need no build.

use super::history::{Change, Overrides};
use super::{Event, OnReload, Running, Session};
use crate::compile;
use crate::scene::Literal;
use crate::source::did_you_mean;

impl Session {
    fn words_for(&mut self, path: &str, literal: &Literal) -> Result<Vec<u32>, String> {
        let program = self.require_running()?.simulation.program();
        let Some(index) = program.value_at(path) else {
            let hint = did_you_mean(path, program.values.iter().map(|value| value.path.as_str()));
            return Err(format!("the scene has no value `{path}`{hint}"));
        };
        let ty = &program.values[index].ty;
        let words = compile::to_words(literal, ty)
            .map_err(|why| format!("`{path}` is `{ty}`, so it {why}"))?;
        let mut times = program
            .emitters
            .iter()
            .flat_map(|emitter| &emitter.user_times);
        match times.find(|(_, value)| *value == index && f32::from_bits(words[0]) < 0.0) {
            Some((key, _)) => Err(format!(
                "`{path}` is an emitter's `{}`, so it cannot be negative",
                key.name()
            )),
            None => Ok(words),
        }
    }

    /// Sets a user value or an input by its path, for a program. It cannot be undone.
    pub fn set(&mut self, path: &str, literal: &Literal) -> Result<(), String> {
        let words = self.words_for(path, literal)?;
        self.set_words(path, Some(words), false);
        self.await_options();
        Ok(())
    }

    /// The command `set`.
    pub(super) fn change(
        &mut self,
        path: &str,
        literal: &Literal,
        replays: bool,
    ) -> Result<(), String> {
        let words = self.words_for(path, literal)?;
        self.change_value(path, Some(words), replays);
        self.await_options();
        Ok(())
    }

    /// Whether the window's controls replay.
    pub fn replays_changes(&self) -> bool {
        self.on_reload == OnReload::Replay && !self.playing
    }

    /// Like `set_words`, but it can be undone.
    pub fn change_value(&mut self, path: &str, words: Option<Vec<u32>>, replays: bool) {
        self.record_for_undo(replays);
        self.set_words(path, words, replays);
    }

    /// Overrides a value. `None` restores the value in the file. With `replays`, it holds from the
    /// start, and a replay up to the current step begins.
    pub fn set_words(&mut self, path: &str, words: Option<Vec<u32>>, replays: bool) {
        let Some(Running { simulation, .. }) = &mut self.running else {
            return;
        };
        let awaits_given = simulation
            .program()
            .value_at(path)
            .is_some_and(|index| simulation.values()[index].awaits_given);
        let is_set = words.is_some();
        // A value that is set before the first step holds in the warm-up too.
        let is_at_start = simulation.step == 0 && simulation.warmed.steps > 0;
        if replays || is_at_start || self.clock.is_replaying {
            self.history.hold_from_start(path, words);
            let started = self.start_replay();
            self.events.extend(started.err().map(Event::Notice));
        } else {
            self.rewind.forget_from(simulation.step + 1);
            self.history
                .record(simulation.step, Change::Value(path.into(), words));
            for emitter in self.history.catch_up(simulation) {
                let name = &simulation.program().emitters[emitter].name;
                self.events.push(Event::Notice(format!(
                    "`{name}` restarted, so that the change shows"
                )));
            }
        }
        self.change_options(|options| match is_set {
            true => options.given.extend(awaits_given.then(|| path.into())),
            false => drop(options.given.remove(path)),
        });
    }

    /// Makes these the only values that are set by hand.
    pub(super) fn restore_values(&mut self, values: Overrides, replays: bool) {
        let (latest, replays) = (self.history.latest(), replays || self.replays_changes());
        for path in latest.keys().filter(|path| !values.contains_key(*path)) {
            self.set_words(path, None, replays);
        }
        for (path, words) in values
            .into_iter()
            .filter(|(path, words)| latest.get(path) != Some(words))
        {
            let program = self
                .running
                .as_ref()
                .map(|running| running.simulation.program());
            let value = program.and_then(|program| Some(&program.values[program.value_at(&path)?]));
            // A module may have changed the input's type since.
            if value.is_some_and(|value| value.words.len() == words.len()) {
                self.set_words(&path, Some(words), replays);
            }
        }
    }

    /// Keeps only the values as they are now, for a run that will not be played again.
    pub fn forget_history(&mut self) {
        self.history.start_over();
    }

    /// The values that are set by hand, and that the scene's text does not have.
    pub fn unsaved_values(&self) -> Overrides {
        let (mut values, Some(running)) = (self.history.latest(), &self.running) else {
            return Overrides::new();
        };
        let program = running.simulation.program();
        values.retain(|path, words| {
            // The values of an effect are in another file, which the session does not write.
            let is_own = path
                .split_once('/')
                .is_none_or(|(first, _)| program.effect_named(first).is_none());
            let in_file = program
                .value_at(path)
                .filter(|_| is_own)
                .map(|index| &program.values[index]);
            in_file.is_some_and(|value| {
                value.words != *words || value.curve.is_some() || self.options.given.contains(path)
            })
        });
        values
    }
}
