//! Compiles renderers, and the kernels that record their trails.

use super::Scheduler;
use crate::compile::bind::Bound;
use crate::compile::code::Code;
use crate::compile::grids;
use crate::compile::kernel::{self, Destination, Export, KernelSpec};
use crate::compile::params::{Header, Params};
use crate::compile::program::When;
use crate::compile::renderers::{BoundRenderer, Renderer, Trail};
use crate::compile::scope::Domain;
use crate::scene::RendererKind;

/// A uniform's size is part of the code, so it grows in steps of this many words.
const PARAMS_STEP: usize = 256;

impl<'a> Scheduler<'a, '_> {
    fn trail(&self, emitter: usize, renderer: &BoundRenderer) -> Option<Trail> {
        let written = &self.plan.scene.emitters[emitter].renderers[renderer.index];
        let trail = (written.style.kind == RendererKind::Trail)
            .then(|| Trail::new(&written.style, self.plan.scene.step_rate))?;
        let ring = self.plan.emitters[emitter].layout.column(&trail.attribute(&written.name))?;
        Some(Trail { start: ring.lanes.first()?.start / 4, ..trail })
    }

    pub(super) fn record_trails(&mut self, bound: &'a Bound) {
        for (emitter, renderer) in bound
            .renderers
            .iter()
            .enumerate()
            .flat_map(|(at, renderers)| renderers.iter().map(move |renderer| (at, renderer)))
        {
            let Some((trail, input)) = self.trail(emitter, renderer).zip(renderer.property("position")) else {
                continue;
            };
            let exports = vec![Export { input, to: Destination::Entry, owner: &renderer.material.name, most: None }];
            let spec = KernelSpec { exports, computes: true, ..KernelSpec::new(Domain::Particle, Some(emitter)) };
            let header = Header {
                shared_data: trail.start,
                trail: [trail.every, trail.entries()],
                ..self.header(Some(emitter))
            };
            let kernel = self.fused_kernel(self.name(emitter, "trails"), &spec, "trail", header);
            self.pass(vec![kernel], When::EmitterRuns(emitter));
        }
    }

    pub fn renderer(&mut self, emitter: usize, bound: &'a BoundRenderer) -> Renderer {
        let written = &self.plan.scene.emitters[emitter].renderers[bound.index];
        let (mut code, mut params) = (Code::default(), Params::new(self.header(Some(emitter))));
        let mut cells = written.cells.clone();
        if written.style.kind.shows_grid() {
            grids::bind_grid_style(&mut cells, &self.plan.emitters[emitter].grids, self.context.sink);
        } else {
            kernel::write_renderer(self.plan, bound, &mut code, &mut params);
            self.include_data(bound.calls(), &mut code);
        }
        let (mut params, value_slots) = self.finish_params(params, &bound.material.path, &written.span);
        params.resize((params.len() + 1).next_multiple_of(PARAMS_STEP), 0);
        code.line(format!("const DATA_QUADS = {};", (params.len() * 4 - size_of::<Header>()) / 16));
        Renderer {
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
