//! The pipelines that draw a program, built from `shaders/render/`.

use index_vec::IndexVec;

use super::FORMAT;
use super::builder::{Features, PipelineBuilder, constants};
use super::colliders::{ColliderDraw, casts_shadow};
use super::layouts::Layouts;
use super::lights::LightPipelines;
use super::overlay::OverlayPipelines;
use super::post_process::{HDR_FORMAT, PostProcessPipelines};
use super::purpose::{Layer, Purpose};
use super::renderer_pipelines::RendererPipelines;
use super::sort_group::GroupPipelines;

use crate::gpu::{Gpu, Output, PipelineCache, SAMPLES};
use crate::program::{Program, SharedList};
use crate::scene::{EmitterId, Phase, Scenery};
use crate::source::{Diagnostic, Memo};

pub struct Pipelines {
    pub(super) layouts: Layouts,
    /// What the scene is drawn into.
    pub(super) output: Output,
    pub is_for_host: bool,
    pub(super) features: Features,
    /// `None` if the background is a single clear colour.
    pub(super) background: Option<wgpu::RenderPipeline>,
    pub(super) background_color: wgpu::Color,
    pub(super) post_process: Option<PostProcessPipelines>,
    pub(super) overlay: OverlayPipelines,
    pub(super) renderers: IndexVec<EmitterId, Vec<RendererPipelines>>,
    pub(super) colliders: Vec<ColliderDraw>,
    /// Only if a grid is drawn.
    pub(super) shade_cells: Option<wgpu::ComputePipeline>,
    /// The same without light, for volumes that cast shadows.
    pub(super) cell_density: Option<wgpu::ComputePipeline>,
    pub(super) lights: Option<LightPipelines>,
    pub(super) groups: Option<GroupPipelines>,
    pub(super) bend: Option<wgpu::RenderPipeline>,
}

impl Pipelines {
    pub fn new(
        program: &Program,
        gpu: &Gpu,
        memo: &Memo,
        purpose: Purpose,
    ) -> Result<Self, Diagnostic> {
        let Scenery {
            image,
            sun,
            sky,
            ground,
        } = &program.scenery;
        let (host, layer, is_picture) = (
            if let Purpose::Host(output) = purpose {
                Some(output)
            } else {
                None
            },
            purpose.layer(),
            matches!(purpose, Purpose::Picture { .. }),
        );
        let is_baked = matches!(purpose, Purpose::Bake(_));
        let (shows_overdraw, is_overlaid) = (
            program.shows_overdraw && is_picture,
            program.is_overlaid && !is_baked,
        );
        let has_scenery = host.is_none() && !shows_overdraw && layer != Layer::Geometry;
        let visible = || {
            (0..)
                .zip(&program.colliders.all)
                .filter(|(_, collider)| collider.material.is_some() && has_scenery)
        };
        let styles = || {
            program.renderers().filter_map(|renderer| {
                if is_baked {
                    layer.style(renderer.style)
                } else {
                    Some(renderer.style)
                }
            })
        };
        let has_edges = visible().next().is_some()
            || styles().any(|style| style.is_opaque())
                && !shows_overdraw
                && layer != Layer::Geometry;
        let casts = visible().any(|(_, collider)| casts_shadow(collider))
            || styles().any(|style| style.casts_shadows());
        let is_post_processed = !image.is_plain() && !is_overlaid && is_picture || shows_overdraw;
        let output = host.unwrap_or(Output {
            depth: (has_edges || ground.color.is_some() && has_scenery).then_some(false),
            samples: if has_edges && image.antialias {
                SAMPLES
            } else {
                1
            },
            ..Output::flat(if is_post_processed || is_baked {
                HDR_FORMAT
            } else {
                FORMAT
            })
        });
        let cache = PipelineCache {
            gpu,
            memo,
            shaders: &program.shaders,
        };
        let has_sun_shadows =
            sun.shadows && !shows_overdraw && layer == Layer::Color || layer == Layer::Light;
        let has = |phase: Phase| {
            styles().any(|style| style.phase() == phase) && !shows_overdraw && !is_overlaid
        };
        let features = Features {
            has_shadows: casts && has_sun_shadows,
            has_opacity_map: styles().any(|style| style.dims_sunlight())
                && has_sun_shadows
                && !is_overlaid,
            has_lights: has(Phase::Light),
            has_distortion: has(Phase::Distortion),
            has_ground: ground.color.is_some() && has_scenery,
            shows_overdraw,
            is_overlaid,
            is_filtered: program.is_filtered() && !is_baked,
            purpose,
        };
        let layouts = &*memo.get((), || Layouts::new(gpu));
        let builder = PipelineBuilder::new(cache, layouts, program, output, features);
        let renderers = program.emitters.iter().map(|emitter| {
            builder.renderers(emitter, program.frames_renderers(emitter) && is_picture)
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
        let scene = &[builder.constants.as_str()];
        let shade_cells = |only_density: bool| {
            let code = [scene[0], &constants(&[("ONLY_DENSITY", only_density)])];
            cache.compute(
                "shade_cells",
                &code,
                &[&layouts.view, &layouts.shaded_cells],
            )
        };
        let mut grids = styles()
            .filter(|style| style.kind.geometry.shows_grid())
            .peekable();
        let bend = || {
            use wgpu::TextureFormat::{Rg11b10Ufloat, Rgba16Float, Rgba32Float};
            let is_clipped = !matches!(
                output.format,
                Some(Rgba16Float | Rgba32Float | Rg11b10Ufloat)
            );
            cache.render(
                "bend",
                &[scene[0], &constants(&[("IS_CLIPPED", is_clipped)])],
                &[&layouts.view, builder.depths(), &layouts.bending],
                Output {
                    blends: false,
                    ..output
                },
            )
        };
        let has_groups = layer != Layer::Geometry
            && program
                .renderers()
                .any(|renderer| matches!(renderer.shared_list(), Some(SharedList::Group(_))));
        let background = background.filter(|_| has_scenery).map(|(shader, output)| {
            cache.render(
                shader,
                scene,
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
            features,
            renderers: renderers.collect::<Result<_, _>>()?,
            colliders: colliders.collect::<Result<_, _>>()?,
            background: background.transpose()?,
            background_color: wgpu::Color { r, g, b, a: 1.0 },
            post_process: is_post_processed
                .then(|| PostProcessPipelines::new(cache, layouts, image, shows_overdraw))
                .transpose()?,
            overlay: OverlayPipelines::new(cache, layouts)?,
            shade_cells: grids.peek().map(|_| shade_cells(false)).transpose()?,
            cell_density: (features.has_opacity_map && grids.any(|style| style.dims_sunlight()))
                .then(|| shade_cells(true))
                .transpose()?,
            lights: features
                .has_lights
                .then(|| LightPipelines::new(&builder, host.is_some()))
                .transpose()?,
            groups: has_groups
                .then(|| GroupPipelines::new(&builder))
                .transpose()?,
            bend: features.has_distortion.then(bend).transpose()?,
        })
    }
}
