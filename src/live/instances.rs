//! Instances that a command, a click or a host starts.

use super::Session;
use super::history::Change;
use crate::compile;
use crate::program::{Effect, InstanceSettings, Program};
use crate::scene::Literal;
use crate::sim::InstanceRequest;
use crate::source::did_you_mean;

/// An effect whose instances can be started from outside the scene.
pub fn startable<'a>(program: &'a Program, name: &str) -> Result<&'a Effect, String> {
    match program.effect_named(name).map(|id| &program.effects[id]) {
        Some(effect) if effect.parent.is_none() => Ok(effect),
        Some(_) => Err(format!(
            "`{name}` is within another effect, so only that one's scene can start it"
        )),
        None => {
            let names = program.effects.iter().map(|effect| effect.name.as_str());
            Err(format!(
                "the scene has no effect `{name}`{}",
                did_you_mean(name, names)
            ))
        }
    }
}

/// Gives an instance its own user value. `literal` is asked for a value of a type.
pub fn set_user_value(
    settings: &mut InstanceSettings,
    effect: &Effect,
    name: &str,
    literal: impl FnOnce(&crate::module::Type) -> Literal,
) -> Result<(), String> {
    let name = name.strip_prefix("User.").unwrap_or(name);
    let unknown = || {
        format!(
            "`{}` has no user value `{name}`{}",
            effect.name,
            did_you_mean(name, effect.user.names())
        )
    };
    let (ty, _) = effect.user.find(name).ok_or_else(unknown)?;
    let words = compile::to_words(&literal(ty), ty)
        .map_err(|why| format!("`{name}` is `{ty}`, so it {why}"))?;
    settings.user.insert(name.into(), words);
    Ok(())
}

impl Session {
    /// Starts an instance in the next step, and again whenever that step is simulated again.
    pub fn spawn(&mut self, effect: &str, settings: InstanceSettings) -> Result<(), String> {
        let running = self
            .running
            .as_mut()
            .ok_or("nothing is running, because the scene has errors")?;
        let simulation = &mut running.simulation;
        startable(simulation.program(), effect)?;
        self.rewind.forget_from(simulation.step + 1);
        self.history.record(
            simulation.step,
            Change::Spawn(InstanceRequest {
                effect: effect.into(),
                key: 0,
                settings,
            }),
        );
        self.history.catch_up(simulation);
        Ok(())
    }
}
