//! The pipelines that draw a program, built from `shaders/render/`.

use super::FORMAT;
use super::colliders::ColliderDraw;
use super::layouts::Layouts;
use super::overlay::OverlayPipelines;
use super::post_process::{HDR_FORMAT, PostProcessPipelines};
use super::renderer_pipelines::{RendererPipelines, Uploads};
use super::shaders::{Output, SAMPLES, Shaders};
use super::sort::{self, SortPipelines};
use crate::compile::{Collider, Program};
use crate::scene::{Scenery, Shape};
use crate::sim::Gpu;
use crate::source::{Diagnostic, Vfs};

pub struct Pipelines {
    pub(super) layouts: Layouts,
    /// What the scene is drawn into.
    pub(super) output: Output,
    pub(super) has_shadows: bool,
    /// `None` if one colour is enough.
    pub(super) background: Option<wgpu::RenderPipeline>,
    pub(super) background_color: wgpu::Color,
    pub(super) post_process: Option<PostProcessPipelines>,
    pub(super) overlay: OverlayPipelines,
    /// For each emitter, one for each renderer.
    pub(super) renderers: Vec<Vec<RendererPipelines>>,
    pub(super) colliders: Vec<ColliderDraw>,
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
pub struct PipelineBuilder<'a> {
    pub shaders: &'a mut Shaders,
    pub layouts: &'a Layouts,
    pub uploads: &'a mut Uploads,
    pub vfs: &'a mut Vfs,
    pub program: &'a Program,
    pub output: Output,
    pub has_shadows: bool,
}

impl DrawCache {
    pub fn new(gpu: &Gpu) -> Self {
        Self { shaders: Shaders::new(gpu), layouts: Layouts::new(gpu), uploads: Uploads::default() }
    }

    pub fn build(&mut self, program: &Program, vfs: &mut Vfs) -> Result<Pipelines, Diagnostic> {
        let Scenery { image, sun, sky, ground } = &program.scenery;
        let visible = || (0..).zip(&program.colliders.all).filter(|(_, collider)| collider.material.is_some());
        let styles = || program.emitters.iter().flat_map(|emitter| &emitter.renderers).map(|renderer| renderer.style);
        let has_edges = visible().next().is_some() || styles().any(|style| style.is_opaque());
        let casts =
            visible().any(|(_, collider)| casts_shadow(collider)) || styles().any(|style| style.casts_shadows());
        let is_post_processed = !image.is_plain() && !program.is_overlaid;
        let output = Output {
            depth: (has_edges || ground.color.is_some()).then_some(false),
            samples: if has_edges && image.antialias { SAMPLES } else { 1 },
            ..Output::flat(if is_post_processed { HDR_FORMAT } else { FORMAT })
        };
        let Self { shaders, layouts, uploads } = self;
        shaders.start_build();
        let has_shadows = casts && sun.shadows;
        let mut builder = PipelineBuilder { shaders, layouts, uploads, vfs, program, output, has_shadows };
        let renderers = program
            .emitters
            .iter()
            .map(|emitter| emitter.renderers.iter().map(|renderer| builder.renderer(renderer)).collect());
        let renderers = renderers.collect::<Result<_, _>>()?;
        let colliders =
            visible().map(|(index, collider)| builder.collider_draw(index, collider)).collect::<Result<_, _>>()?;
        let background = match ground.color {
            Some(_) => Some(("render/ground", Output { depth: Some(true), ..output })),
            None => (ground.grid || sky.top != sky.horizon).then_some(("render/sky", output)),
        };
        let constants = builder.constants();
        let background = background.map(|(shader, output)| {
            shaders.render(vfs, shader, &constants, &[&layouts.view], Output { blends: false, ..output })
        });
        let [r, g, b] = sky.horizon.as_dvec3().to_array();
        let pipelines = Pipelines {
            layouts: layouts.clone(),
            output,
            has_shadows,
            background: background.transpose()?,
            background_color: wgpu::Color { r, g, b, a: 1.0 },
            post_process: is_post_processed
                .then(|| PostProcessPipelines::new(shaders, vfs, layouts, image))
                .transpose()?,
            overlay: OverlayPipelines::new(shaders, vfs, layouts)?,
            renderers,
            colliders,
            shade_cells: shaders.compute(
                vfs,
                "render/shade_cells",
                &constants,
                &[&layouts.view, &layouts.shaded_cells],
            )?,
            count: shaders.compute(
                vfs,
                "render/draw_args",
                "",
                &[&layouts.view, &layouts.emitter_group, &layouts.preparing],
            )?,
            sort: sort::pipelines(shaders, vfs, layouts)?,
        };
        shaders.forget_unused();
        uploads.forget_unused();
        Ok(pipelines)
    }
}

fn casts_shadow(collider: &Collider) -> bool {
    collider.shape != Shape::Plane
}

impl PipelineBuilder<'_> {
    /// What shaders need to know about the whole scene.
    pub fn constants(&self) -> String {
        let samples = if self.output.samples > 1 { "multisampled_" } else { "" };
        format!("const SHADOWS = {};\nalias Depth = texture_depth_{samples}2d;\n", self.has_shadows)
    }

    fn collider_draw(&mut self, index: u32, collider: &Collider) -> Result<ColliderDraw, Diagnostic> {
        let (shader, code) = collider
            .function
            .as_deref()
            .map_or(("render/collider_shapes", ""), |code| ("render/collider_ray_march", code));
        let (groups, code) = ([&self.layouts.view, &self.layouts.collider], self.constants() + code);
        let blends = collider.shape == Shape::Plane;
        let pipeline = self.shaders.render(
            self.vfs,
            shader,
            &code,
            &groups,
            Output { depth: Some(true), blends, ..self.output },
        )?;
        let shadow = (self.has_shadows && casts_shadow(collider)).then(|| {
            self.shaders.render(self.vfs, shader, &code, &groups, Output::shadow(collider.function.is_some()))
        });
        let mesh = collider.grid.as_ref().map(|grid| &*grid.mesh);
        let mesh = self.uploads.mesh(&self.shaders.gpu, mesh, &self.program.file.span(0..0))?;
        Ok(ColliderDraw::new(&self.shaders.gpu, index, collider, pipeline, shadow.transpose()?, mesh))
    }
}
