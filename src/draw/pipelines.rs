//! The pipelines that draw a program, built from `shaders/draw/`.

use super::FORMAT;
use super::develop::{DevelopPipelines, LIGHT_FORMAT};
use super::layouts::Layouts;
use super::looks::{LookPipelines, Uploads};
use super::overlay::OverlayPipelines;
use super::shaders::{Output, SAMPLES, Shaders};
use super::solids::Solid;
use super::sort::{self, SortPipelines};
use crate::compile::{Collider, Program};
use crate::scene::{Scenery, Shape};
use crate::sim::Gpu;
use crate::source::{Diagnostic, Files};

pub struct Pipelines {
    pub(super) layouts: Layouts,
    /// What the scene is drawn into.
    pub(super) output: Output,
    pub(super) has_shadows: bool,
    /// `None` if one colour is enough.
    pub(super) background: Option<wgpu::RenderPipeline>,
    pub(super) background_color: wgpu::Color,
    pub(super) develop: Option<DevelopPipelines>,
    pub(super) overlay: OverlayPipelines,
    /// For each emitter, one for each renderer.
    pub(super) looks: Vec<Vec<LookPipelines>>,
    pub(super) solids: Vec<Solid>,
    pub(super) count: wgpu::ComputePipeline,
    pub(super) sort: SortPipelines,
    pub(super) shade_cells: wgpu::ComputePipeline,
}

pub struct DrawCache {
    shaders: Shaders,
    layouts: Layouts,
    uploads: Uploads,
}

/// What the pipelines of one build are made with.
pub struct Workshop<'a> {
    pub shaders: &'a mut Shaders,
    pub layouts: &'a Layouts,
    pub uploads: &'a mut Uploads,
    pub files: &'a mut Files,
    pub program: &'a Program,
    pub output: Output,
    pub has_shadows: bool,
}

impl DrawCache {
    pub fn new(gpu: &Gpu) -> Self {
        Self { shaders: Shaders::new(gpu), layouts: Layouts::new(gpu), uploads: Uploads::default() }
    }

    pub fn build(&mut self, program: &Program, files: &mut Files) -> Result<Pipelines, Diagnostic> {
        let Scenery { image, sun, sky, ground } = &program.scenery;
        let visible = || (0..).zip(&program.colliders.all).filter(|(_, collider)| collider.paint.is_some());
        let styles = || program.emitters.iter().flat_map(|emitter| &emitter.looks).map(|look| look.style);
        let has_edges = visible().next().is_some() || styles().any(|style| style.is_opaque());
        let casts =
            visible().any(|(_, collider)| casts_shadow(collider)) || styles().any(|style| style.casts_shadows());
        let is_developed = !image.is_plain() && !program.is_overlaid;
        let output = Output {
            depth: (has_edges || ground.color.is_some()).then_some(false),
            samples: if has_edges && image.antialias { SAMPLES } else { 1 },
            ..Output::flat(if is_developed { LIGHT_FORMAT } else { FORMAT })
        };
        let Self { shaders, layouts, uploads } = self;
        shaders.start_build();
        let has_shadows = casts && sun.shadows;
        let mut workshop = Workshop { shaders, layouts, uploads, files, program, output, has_shadows };
        let looks =
            program.emitters.iter().map(|emitter| emitter.looks.iter().map(|look| workshop.look(look)).collect());
        let looks = looks.collect::<Result<_, _>>()?;
        let solids = visible().map(|(index, collider)| workshop.solid(index, collider)).collect::<Result<_, _>>()?;
        let background = match ground.color {
            Some(_) => Some(("draw/ground", Output { depth: Some(true), ..output })),
            None => (ground.grid || sky.top != sky.horizon).then_some(("draw/sky", output)),
        };
        let constants = workshop.constants();
        let background = background.map(|(shader, output)| {
            shaders.render(files, shader, &constants, &[&layouts.view], Output { blends: false, ..output })
        });
        let [r, g, b] = sky.horizon.as_dvec3().to_array();
        let pipelines = Pipelines {
            layouts: layouts.clone(),
            output,
            has_shadows,
            background: background.transpose()?,
            background_color: wgpu::Color { r, g, b, a: 1.0 },
            develop: is_developed.then(|| DevelopPipelines::new(shaders, files, layouts, image)).transpose()?,
            overlay: OverlayPipelines::new(shaders, files, layouts)?,
            looks,
            solids,
            shade_cells: shaders.compute(
                files,
                "draw/shade_cells",
                &constants,
                &[&layouts.view, &layouts.shaded_cells],
            )?,
            count: shaders.compute(files, "draw/count", "", &[&layouts.view, &layouts.fields, &layouts.preparing])?,
            sort: sort::pipelines(shaders, files, layouts)?,
        };
        shaders.forget_unused();
        uploads.forget_unused();
        Ok(pipelines)
    }
}

fn casts_shadow(collider: &Collider) -> bool {
    collider.shape != Shape::Plane
}

impl Workshop<'_> {
    /// What shaders need to know about the whole scene.
    pub fn constants(&self) -> String {
        let samples = if self.output.samples > 1 { "multisampled_" } else { "" };
        format!("const SHADOWS = {};\nalias Depth = texture_depth_{samples}2d;\n", self.has_shadows)
    }

    fn solid(&mut self, index: u32, collider: &Collider) -> Result<Solid, Diagnostic> {
        let (shader, code) = collider.function.as_deref().map_or(("draw/solids", ""), |code| ("draw/traced", code));
        let (groups, code) = ([&self.layouts.view, &self.layouts.collider], self.constants() + code);
        let blends = collider.shape == Shape::Plane;
        let pipeline = self.shaders.render(
            self.files,
            shader,
            &code,
            &groups,
            Output { depth: Some(true), blends, ..self.output },
        )?;
        let shadow = (self.has_shadows && casts_shadow(collider)).then(|| {
            self.shaders.render(self.files, shader, &code, &groups, Output::shadow(collider.function.is_some()))
        });
        let mesh = collider.grid.as_ref().map(|grid| &*grid.mesh);
        let mesh = self.uploads.mesh(&self.shaders.gpu, mesh, &self.program.file.span(0..0))?;
        Ok(Solid::new(&self.shaders.gpu, index, collider, pipeline, shadow.transpose()?, mesh))
    }
}
