//! The code of a renderer, and the kernel that records a trail.

use super::fingerprint::fingerprint;
use super::generator::{FusedKernel, Generator, data_shaders};
use super::params::Params;
use super::shader::instance_support;
use super::spec::{Destination, Entry, Export, KernelSpec};
use super::writer::write_renderer;
use crate::compile::check::{BoundRenderer, CheckedEmitter, Domain};
use crate::compile::plan::ValueRef;
use crate::compile::wgsl::Code;
use crate::program::{
    DrawnMesh, Grid, Header, ParamsBlock, Renderer, RibbonIds, ShownCells, Trail,
};
use crate::scene::{EmitterId, GridView};
use crate::source::{Diagnostic, Diagnostics, Spanned};

/// A renderer's uniform has its size in the code, so it grows in steps of this many words.
const PARAMS_STEP: usize = 256;

pub struct RendererCode {
    /// Its `value_slots` are not filled in yet.
    pub renderer: Renderer,
    pub value_slots: Vec<(usize, ValueRef)>,
}

impl<'a> Generator<'a> {
    fn placed_trail(&self, emitter: EmitterId, renderer: &BoundRenderer) -> Option<Trail> {
        let trail = renderer.trail?;
        let ring = self.plan.emitters[emitter]
            .layout
            .column(&trail.attribute(&renderer.material.name))?;
        let own = &self.plan.emitters[emitter];
        let lingers = own.lingering_steps.is_some()
            && self.plan.checked.emitters[emitter].written.renderers[renderer.index]
                .style
                .lingers;
        let death_step = own
            .layout
            .column(&Renderer::death_attribute())
            .filter(|_| lingers);
        Some(Trail {
            death_step: death_step.map(|column| column.lanes[0].start),
            start: ring.lanes.first()?.start / 4,
            ..trail
        })
    }

    pub fn trail_kernel(
        &mut self,
        emitter: EmitterId,
        renderer: &'a BoundRenderer,
    ) -> Option<FusedKernel> {
        let (trail, input) = self
            .placed_trail(emitter, renderer)
            .zip(renderer.property("position"))?;
        let exports = vec![Export {
            input,
            to: Destination::Entry,
            owner: &renderer.material.name,
            most: None,
        }];
        let table = vec![trail.start, trail.every, trail.entries()];
        Some(self.kernel(
            "trails",
            &KernelSpec {
                exports,
                table,
                computes: true,
                ..self.spec(Entry::Trail, Domain::Particle)
            },
        ))
    }

    fn placed_heading(&self, emitter: EmitterId, renderer: &BoundRenderer) -> Option<u32> {
        let name = Renderer::heading_attribute(&renderer.material.name);
        Some(
            self.plan.emitters[emitter]
                .layout
                .column(&name)?
                .lanes
                .first()?
                .start
                / 4,
        )
    }

    pub fn heading_kernel(
        &mut self,
        emitter: EmitterId,
        renderer: &'a BoundRenderer,
    ) -> Option<FusedKernel> {
        let (start, input) = self
            .placed_heading(emitter, renderer)
            .zip(renderer.property("velocity"))?;
        let exports = vec![Export {
            input,
            to: Destination::Entry,
            owner: &renderer.material.name,
            most: None,
        }];
        let spec = self.spec(Entry::Heading, Domain::Particle);
        Some(self.kernel(
            "headings",
            &KernelSpec {
                exports,
                table: vec![start],
                computes: true,
                ignores_faults: true,
                ..spec
            },
        ))
    }

    pub fn renderer(&mut self, emitter: &CheckedEmitter, bound: &'a BoundRenderer) -> RendererCode {
        let written = &emitter.written.renderers[bound.index];
        let (mut code, mut params, mut cells) = (
            Code::default(),
            Params::new(self.plan.header(self.owner)),
            None,
        );
        if written.style.kind.geometry.shows_grid() {
            cells = shown_cells(
                &written.grid_view,
                &self.plan.grids[emitter.id],
                &mut self.problems,
            );
        } else {
            write_renderer(self.plan, emitter, bound, &mut code, &mut params);
            let (frame, instances) = instance_support(self.plan.instancing.is_some());
            code.line(format!(
                "@group(0) @binding(3) var<storage> {frame}: Frame;"
            ));
            // A material may import it too, so the draw shader cannot.
            let skin = (!bound.meshes.is_empty()).then_some("skin");
            let shaders = Vec::from_iter(
                data_shaders(bound.calls())
                    .into_iter()
                    .chain(skin)
                    .chain([instances]),
            );
            self.problems
                .accept(code.include(&self.plan.checked.shaders, &shaders));
        }
        let ParamsBlock {
            mut words,
            value_slots,
        } = self.finish_params(params, &bound.material.path, &written.span);
        words.resize((words.len() + 1).next_multiple_of(PARAMS_STEP), 0);
        code.line(format!(
            "const DATA_QUADS = {};",
            (words.len() - Header::WORDS) / 4
        ));
        let renderer = Renderer {
            name: bound.material.path.clone(),
            span: written.span.clone(),
            style: bound.style,
            cells,
            code: code.text.into(),
            params: ParamsBlock {
                words,
                value_slots: Vec::new(),
            },
            given: written
                .properties
                .iter()
                .map(|(key, _)| key.value.clone())
                .collect(),
            is_piecewise: written.needs_chains()
                && (emitter.written.branching.is_some() || emitter.symbols.can_break),
            ribbon_ids: (written.needs_chains() && emitter.written.links.is_none()).then(|| {
                let column = self.plan.emitters[emitter.id].layout.column("ribbon_id");
                if column.is_some_and(|column| !column.lanes.is_empty()) {
                    RibbonIds::Many
                } else {
                    RibbonIds::One
                }
            }),
            has_material: bound.material.enabled().next().is_some(),
            material_key: fingerprint(bound.material.enabled(), false),
            maps: bound.maps.clone(),
            meshes: Vec::from_iter(bound.meshes.iter().map(|mesh| {
                DrawnMesh {
                    model: mesh.model.clone(),
                    skin: mesh
                        .model
                        .skin
                        .as_ref()
                        .map(|skin| self.plan.data_start(skin)),
                    unit: if bound.keeps_size() {
                        1.0
                    } else {
                        mesh.model.unit
                    },
                }
            })),
            sort_group: written
                .sort_group
                .as_ref()
                .filter(|_| !written.style.is_opaque())
                .map(|name| name.value.clone()),
            trail: self.placed_trail(emitter.id, bound),
            heading: self.placed_heading(emitter.id, bound),
        };
        RendererCode {
            renderer,
            value_slots,
        }
    }
}

/// Finds the grid and the attributes that a slice or a volume names.
fn shown_cells(view: &GridView, grids: &[Grid], sink: &mut Diagnostics) -> Option<ShownCells> {
    let Spanned { value: name, span } = &view.grid;
    let names = || grids.iter().map(|grid| grid.name.as_str());
    let Some(grid) = names().position(|known| known == name || name.is_empty() && grids.len() == 1)
    else {
        let message = match grids.len() {
            0 => "this renderer draws a grid, and its emitter has no `[[emitter.grid]]`".into(),
            _ if name.is_empty() => {
                "this renderer needs the key `grid`, since its emitter has several".into()
            }
            _ => format!("this emitter has no grid `{name}`"),
        };
        sink.push(Diagnostic::error(span, message).suggest(name, names()));
        return None;
    };
    let columns = &grids[grid].columns;
    let mut find = |Spanned { value: name, span }: &Spanned<String>| {
        sink.accept(
            columns
                .position(|column| column.name == *name && column.ty.shape().is_some())
                .ok_or_else(|| {
                    let stored = columns
                        .iter()
                        .filter(|column| column.start.is_some())
                        .map(|column| column.name.as_str());
                    Diagnostic::error(span, format!("this grid has no number or vector `{name}`"))
                        .suggest(name, stored)
                }),
        )
    };
    let (attribute, glow) = (find(&view.attribute), view.glow.as_ref().and_then(find));
    Some(ShownCells {
        grid,
        attribute: attribute?,
        glow,
        style: view.style,
    })
}
