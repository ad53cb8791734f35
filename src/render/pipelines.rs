//! The pipelines that draw a program, built from `shaders/render/`.

use index_vec::IndexVec;

use super::FORMAT;
use super::builder::PipelineBuilder;
use super::colliders::{ColliderDraw, casts_shadow};
use super::layouts::Layouts;
use super::overlay::OverlayPipelines;
use super::post_process::{HDR_FORMAT, PostProcessPipelines};
use super::renderer_pipelines::RendererPipelines;

use crate::gpu::{Gpu, Output, PipelineCache, SAMPLES};
use crate::program::Program;
use crate::scene::{EmitterId, Scenery};
use crate::source::{Diagnostic, Memo};

pub struct Pipelines {
    pub(super) layouts: Layouts,
    /// What the scene is drawn into.
    pub(super) output: Output,
    pub is_for_host: bool,
    pub(super) has_shadows: bool,
    /// `None` if the background is a single clear colour.
    pub(super) background: Option<wgpu::RenderPipeline>,
    pub(super) background_color: wgpu::Color,
    pub(super) post_process: Option<PostProcessPipelines>,
    pub(super) overlay: OverlayPipelines,
    pub(super) renderers: IndexVec<EmitterId, Vec<RendererPipelines>>,
    pub(super) colliders: Vec<ColliderDraw>,
    /// Only if a grid is drawn.
    pub(super) shade_cells: Option<wgpu::ComputePipeline>,
}

impl Pipelines {
    /// With the output of a `host`, only the renderers are drawn, in linear light.
    pub fn new(
        program: &Program,
        gpu: &Gpu,
        memo: &Memo,
        host: Option<Output>,
    ) -> Result<Self, Diagnostic> {
        let Scenery {
            image,
            sun,
            sky,
            ground,
        } = &program.scenery;
        let shows_overdraw = program.shows_overdraw && host.is_none();
        let has_scenery = host.is_none() && !shows_overdraw;
        let visible = || {
            (0..)
                .zip(&program.colliders.all)
                .filter(|(_, collider)| collider.material.is_some() && has_scenery)
        };
        let styles = || {
            program
                .emitters
                .iter()
                .flat_map(|emitter| &emitter.renderers)
                .map(|renderer| renderer.style)
        };
        let has_edges = visible().next().is_some()
            || styles().any(|style| style.is_opaque()) && !shows_overdraw;
        let casts = visible().any(|(_, collider)| casts_shadow(collider))
            || styles().any(|style| style.casts_shadows());
        let is_post_processed =
            !image.is_plain() && !program.is_overlaid && host.is_none() || shows_overdraw;
        let output = host.unwrap_or(Output {
            depth: (has_edges || ground.color.is_some() && has_scenery).then_some(false),
            samples: if has_edges && image.antialias {
                SAMPLES
            } else {
                1
            },
            ..Output::flat(if is_post_processed {
                HDR_FORMAT
            } else {
                FORMAT
            })
        });
        let (cache, has_shadows) = (
            PipelineCache {
                gpu,
                memo,
                shaders: &program.shaders,
            },
            casts && sun.shadows && !shows_overdraw,
        );
        let layouts = &*memo.get((), || Layouts::new(gpu));
        let builder =
            PipelineBuilder::new(cache, layouts, program, output, has_shadows, shows_overdraw);
        let renderers = program.emitters.iter().map(|emitter| {
            let is_framed = program.frames_renderers(emitter) && host.is_none();
            emitter
                .renderers
                .iter()
                .map(|renderer| builder.renderer(renderer, is_framed))
                .collect()
        });
        let colliders = visible().map(|(index, collider)| builder.collider(index, collider));
        let background = match ground.color {
            Some(_) => Some((
                "ground",
                Output {
                    depth: Some(true),
                    ..output
                },
            )),
            None => (ground.grid || sky.top != sky.horizon).then_some(("sky", output)),
        };
        let constants = &[builder.constants.as_str()];
        let background = background.filter(|_| has_scenery).map(|(shader, output)| {
            cache.render(
                shader,
                constants,
                &[&layouts.view],
                Output {
                    blends: false,
                    ..output
                },
            )
        });
        let [r, g, b] = (sky.horizon.as_dvec3() * f64::from(has_scenery)).to_array();
        Ok(Self {
            layouts: layouts.clone(),
            output,
            is_for_host: host.is_some(),
            has_shadows,
            renderers: renderers.collect::<Result<_, _>>()?,
            colliders: colliders.collect::<Result<_, _>>()?,
            background: background.transpose()?,
            background_color: wgpu::Color { r, g, b, a: 1.0 },
            post_process: is_post_processed
                .then(|| PostProcessPipelines::new(cache, layouts, image, shows_overdraw))
                .transpose()?,
            overlay: OverlayPipelines::new(cache, layouts)?,
            shade_cells: styles()
                .any(|style| style.kind.geometry.shows_grid())
                .then(|| {
                    cache.compute(
                        "shade_cells",
                        constants,
                        &[&layouts.view, &layouts.shaded_cells],
                    )
                })
                .transpose()?,
        })
    }
}
