//! All the draws of a scene's renderers, with the lists that they share.

use std::collections::BTreeSet;

use super::geometry::CUBE_VERTICES;
use super::grids::GridDraw;
use super::layouts::Layouts;
use super::lights::Lights;
use super::particles::ParticleDraw;
use super::pass::{charged_to, compute};
use super::pipelines::Pipelines;
use super::shared_list::Listed;
use super::sort_group::SortGroup;
use super::targets::Targets;
use crate::gpu::{Encoder, Gpu, Timers};
use crate::program::SharedList;
use crate::scene::{Geometry, Overlay, Phase};
use crate::sim::Simulation;

/// What draws are made from.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub gpu: &'a Gpu,
    pub layouts: &'a Layouts,
    pub simulation: &'a Simulation,
    pub overlay: &'a Overlay,
    /// The camera's, for compute passes.
    pub view: &'a wgpu::BindGroup,
}

pub enum Source {
    Particles(Box<ParticleDraw>),
    Grid(Box<GridDraw>),
}

pub struct Draw {
    /// Its renderer's, such as `sparks/sprite`.
    pub name: String,
    pub phase: Phase,
    pub list: Option<SharedList>,
    pub reads_depth: bool,
    pub pipeline: Option<wgpu::RenderPipeline>,
    pub shadow: Option<wgpu::RenderPipeline>,
    pub source: Source,
}

impl Draw {
    pub fn grid(&self) -> Option<&GridDraw> {
        match &self.source {
            Source::Grid(grid) => Some(grid),
            Source::Particles(_) => None,
        }
    }

    pub fn particles(&self) -> Option<&ParticleDraw> {
        match &self.source {
            Source::Particles(particles) => Some(particles),
            Source::Grid(_) => None,
        }
    }

    /// Its list, the indices of one instance of its draw, and the items in that.
    fn listed(&self) -> Option<(&Listed, [u32; 2])> {
        match &self.source {
            Source::Particles(own) => Some((&own.listed, [own.style.indices, own.style.batch])),
            Source::Grid(grid) => Some((&grid.listed.as_ref()?.0, [CUBE_VERTICES, 1])),
        }
    }

    /// `slice` is a slice of its sort group, with the draw's arguments for that.
    pub fn record(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        pipeline: &wgpu::RenderPipeline,
        depth: &wgpu::BindGroup,
        slice: Option<(u32, (&wgpu::Buffer, u64))>,
    ) {
        pass.set_pipeline(pipeline);
        match &self.source {
            Source::Particles(particles) => particles.draw(pass, depth, slice),
            Source::Grid(grid) => grid.draw(pass, depth, slice.map(|(_, arguments)| arguments)),
        }
    }
}

pub struct Draws {
    /// Grids first, and then in the order of the files.
    pub all: Vec<Draw>,
    pub groups: Vec<SortGroup>,
    pub lights: Option<Lights>,
}

impl Draws {
    /// Without the renderers whose names are `hidden`.
    pub fn new(context: &Context<'_>, pipelines: &Pipelines, hidden: &BTreeSet<String>) -> Self {
        let Context {
            gpu,
            layouts,
            simulation,
            view,
            ..
        } = *context;
        let (mut all, mut light_count) = (Vec::new(), 0);
        for ((id, emitter), variants) in simulation
            .program()
            .emitters
            .iter_enumerated()
            .zip(&pipelines.renderers)
        {
            for own in variants {
                let renderer = &emitter.renderers[own.renderer];
                if hidden.contains(&renderer.name)
                    || own.draw.is_none() && own.store_lights.is_none()
                {
                    continue;
                }
                let source = match GridDraw::new(context, emitter, own) {
                    Some(grid) => Source::Grid(grid.into()),
                    None => {
                        Source::Particles(ParticleDraw::new(context, id, own, light_count).into())
                    }
                };
                light_count += u32::from(own.phase == Phase::Light);
                let is_projected = matches!(
                    renderer.style.kind.geometry,
                    Geometry::Volume | Geometry::Decals
                );
                all.push(Draw {
                    name: renderer.name.clone(),
                    phase: own.phase,
                    list: renderer.shared_list(),
                    reads_depth: is_projected
                        || own.phase == Phase::Distortion
                        || renderer.is_given("soft"),
                    pipeline: own.draw.clone(),
                    shadow: own.shadow.clone(),
                    source,
                });
            }
        }
        all.sort_by_key(|draw| draw.grid().is_none());
        let shining = Vec::from_iter(
            all.iter()
                .filter(|draw| draw.phase == Phase::Light)
                .filter_map(Draw::particles),
        );
        let lights = pipelines
            .lights
            .as_ref()
            .map(|own| Lights::new(gpu, layouts, own, view, &shining));
        Self {
            groups: sort_groups(context, pipelines, &all),
            all,
            lights,
        }
    }

    /// Lists and sorts what is in view, and bins the lights.
    pub fn prepare(
        &mut self,
        encoder: &mut Encoder,
        context: &Context<'_>,
        targets: &Targets,
        is_saved: bool,
        mut timers: Option<&mut Timers>,
    ) {
        let simulation = context.simulation;
        for draw in &self.all {
            match &draw.source {
                Source::Particles(particles) => particles.upload(encoder, simulation),
                Source::Grid(grid) => grid.follow_emitter(encoder, simulation),
            }
        }
        for draw in &self.all {
            let timers = charged_to(&mut timers, Some(&draw.name));
            if let Some(particles) = draw.particles() {
                particles.prepare(encoder, timers);
            } else if let Some((_, listing)) = draw.grid().and_then(|grid| grid.listed.as_ref()) {
                compute(
                    encoder,
                    "draw/prepare",
                    std::slice::from_ref(listing),
                    timers,
                );
            }
        }
        for group in &mut self.groups {
            group.fit(is_saved);
            for (member, index) in group.members.iter().enumerate() {
                if let Source::Particles(particles) = &mut self.all[*index].source {
                    particles.join(context, group, member);
                }
            }
            let timers = charged_to(&mut timers, Some(&group.name));
            group.sort(encoder, timers);
        }
        if let Some(lights) = &mut self.lights {
            lights.record(encoder, &targets.lights, charged_to(&mut timers, None));
        }
    }
}

fn sort_groups(context: &Context<'_>, pipelines: &Pipelines, all: &[Draw]) -> Vec<SortGroup> {
    let mut groups: Vec<SortGroup> = Vec::new();
    for list in Vec::from_iter(all.iter().filter_map(|draw| draw.list.clone())) {
        let (SharedList::Group(name), Some(own)) = (&list, &pipelines.groups) else {
            continue;
        };
        if groups.iter().any(|group| group.name == *name) {
            continue;
        }
        let members = all
            .iter()
            .enumerate()
            .filter(|(_, draw)| draw.list.as_ref() == Some(&list));
        let members = Vec::from_iter(members.filter_map(|(index, draw)| {
            draw.listed().map(|(listed, shape)| (index, listed, shape))
        }));
        groups.push(SortGroup::new(
            context.gpu,
            context.layouts,
            own,
            name,
            &members,
        ));
    }
    groups
}
