//! Solo and mute, which change only what is drawn.

use std::collections::BTreeSet;

use glam::Vec3;

use super::{Running, Session};
use crate::program::Program;
use crate::sim::{Grab, Pickable};
use crate::source::did_you_mean;

/// Each set has paths of effects, emitters and renderers, such as `sparks` and `sparks/sprite`.
#[derive(Default)]
pub struct Visibility {
    pub muted: BTreeSet<String>,
    pub soloed: BTreeSet<String>,
}

fn paths(program: &Program) -> impl Iterator<Item = &str> {
    let renderers = program.renderers();
    let emitters = program
        .whole_emitters()
        .iter()
        .map(|emitter| emitter.name.as_str());
    let effects = program.effects.iter().map(|effect| effect.name.as_str());
    emitters
        .chain(effects)
        .chain(renderers.map(|renderer| renderer.name.as_str()))
}

impl Visibility {
    /// The names of the renderers that are not drawn.
    pub(super) fn hidden(&mut self, program: &Program) -> BTreeSet<String> {
        // A solo of something that is gone would hide everything.
        self.soloed
            .retain(|path| paths(program).any(|known| known == path));
        let is_in = |set: &BTreeSet<String>, name: &str| {
            set.contains(name)
                || name
                    .match_indices('/')
                    .any(|(end, _)| set.contains(&name[..end]))
        };
        let is_hidden = |name: &&str| {
            is_in(&self.muted, name) || !self.soloed.is_empty() && !is_in(&self.soloed, name)
        };
        paths(program)
            .filter(|path| path.contains('/'))
            .filter(is_hidden)
            .map(String::from)
            .collect()
    }
}

impl Running {
    /// Picks among the particles that are drawn. This waits for the GPU.
    pub fn pick(
        &self,
        origin: Vec3,
        direction: Vec3,
        slack: f32,
        among: Pickable,
    ) -> Result<Option<Grab>, String> {
        self.simulation
            .pick(origin, direction, slack, among, |emitter| {
                self.scene_renderer.hides(emitter)
            })
    }
}

impl Session {
    pub fn mute(&mut self, path: &str, is_on: bool) -> Result<(), String> {
        self.mark(path, is_on, |visibility| &mut visibility.muted)
    }

    pub fn solo(&mut self, path: &str, is_on: bool) -> Result<(), String> {
        self.mark(path, is_on, |visibility| &mut visibility.soloed)
    }

    fn mark(
        &mut self,
        path: &str,
        is_on: bool,
        set: fn(&mut Visibility) -> &mut BTreeSet<String>,
    ) -> Result<(), String> {
        let program = self.require_running()?.simulation.program();
        if is_on && paths(program).all(|known| known != path) {
            return Err(format!(
                "no emitter or renderer `{path}` is drawn{}",
                did_you_mean(path, paths(program))
            ));
        }
        match is_on {
            true => set(&mut self.visibility).insert(path.into()),
            false => set(&mut self.visibility).remove(path),
        };
        self.apply_visibility();
        Ok(())
    }

    pub(super) fn apply_visibility(&mut self) {
        if let Some(running) = &mut self.running {
            running
                .scene_renderer
                .hide(self.visibility.hidden(running.simulation.program()));
        }
    }
}
