//! Compiles renderers, and the kernels that record their trails.

use super::Scheduler;
use crate::compile::bind::Bound;
use crate::compile::code::Code;
use crate::compile::grids;
use crate::compile::kernel::{self, Destination, Export, Recipe};
use crate::compile::looks::{BoundLook, Look, Trail};
use crate::compile::params::{Header, Params};
use crate::compile::program::When;
use crate::compile::scope::Group;
use crate::scene::Figure;

/// A uniform's size is part of the code, so it grows in steps of this many words.
const PARAMS_STEP: usize = 256;

impl<'a> Scheduler<'a, '_> {
    fn trail(&self, emitter: usize, look: &BoundLook) -> Option<Trail> {
        let written = &self.plan.scene.emitters[emitter].renderers[look.index];
        let trail =
            (written.style.figure == Figure::Trail).then(|| Trail::new(&written.style, self.plan.scene.step_rate))?;
        let ring = self.plan.emitters[emitter].layout.column(&trail.attribute(&written.name))?;
        Some(Trail { start: ring.lanes.first()?.start / 4, ..trail })
    }

    pub(super) fn record_trails(&mut self, bound: &'a Bound) {
        for (emitter, look) in
            bound.looks.iter().enumerate().flat_map(|(at, looks)| looks.iter().map(move |look| (at, look)))
        {
            let Some((trail, input)) = self.trail(emitter, look).zip(look.property("position")) else { continue };
            let exports = vec![Export { input, to: Destination::Entry, owner: &look.material.name, most: None }];
            let recipe = Recipe { exports, computes: true, ..Recipe::new(Group::Particle, Some(emitter)) };
            let header =
                Header { seen: trail.start, trail: [trail.every, trail.entries()], ..self.header(Some(emitter)) };
            let kernel = self.fused_kernel(self.name(emitter, "trails"), &recipe, "trail", header);
            self.pass(vec![kernel], When::EmitterRuns(emitter));
        }
    }

    pub fn look(&mut self, emitter: usize, bound: &'a BoundLook) -> Look {
        let written = &self.plan.scene.emitters[emitter].renderers[bound.index];
        let (mut code, mut params) = (Code::default(), Params::new(self.header(Some(emitter))));
        let mut cells = written.cells.clone();
        if written.style.figure.shows_grid() {
            grids::bind_look(&mut cells, &self.plan.emitters[emitter].grids, self.context.sink);
        } else {
            kernel::write_look(self.plan, bound, &mut code, &mut params);
            self.include_data(bound.calls(), &mut code);
        }
        let (mut params, value_slots) = self.finish_params(params, &bound.material.path, &written.span);
        params.resize((params.len() + 1).next_multiple_of(PARAMS_STEP), 0);
        code.line(format!("const DATA_QUADS = {};", (params.len() * 4 - size_of::<Header>()) / 16));
        Look {
            name: bound.material.path.clone(),
            span: written.span.clone(),
            style: written.style,
            cells,
            code: code.text,
            params,
            value_slots,
            given: written.properties.iter().map(|(key, _)| key.value.clone()).collect(),
            has_material: bound.material.enabled().next().is_some(),
            material_key: crate::compile::assemble::fingerprint(bound.material.enabled(), false),
            texture: bound.texture.clone(),
            mesh: bound.mesh.clone(),
            trail: self.trail(emitter, bound),
        }
    }
}
