//! The pipelines, the triangles and the maps of one draw of a renderer.

use glam::Vec3;

use super::accessors::StyleUniform;
use super::builder::{MeshBuffers, PipelineBuilder};
use super::geometry;
use super::joints::JointPipelines;
use super::post_process::HDR_FORMAT;
use super::sort::{self, SortPipelines};
use super::variant::Variant;
use crate::gpu::Output;
use crate::program::{Emitter, RibbonIds};
use crate::scene::{Geometry, Map, Phase};
use crate::source::Diagnostic;

#[derive(Clone)]
pub struct RendererPipelines {
    /// The renderer's index in its emitter.
    pub renderer: usize,
    pub phase: Phase,
    pub style: StyleUniform,
    /// `None` for lights.
    pub draw: Option<wgpu::RenderPipeline>,
    /// Into the shadow map if it is opaque, and otherwise into the opacity map.
    pub shadow: Option<wgpu::RenderPipeline>,
    /// Lists its items. A grid has none, unless it is in a sort group.
    pub cull: Option<wgpu::ComputePipeline>,
    pub prepare: Option<wgpu::ComputePipeline>,
    pub store_lights: Option<wgpu::ComputePipeline>,
    pub sort: Option<SortPipelines>,
    pub bounds: Option<wgpu::ComputePipeline>,
    pub joints: Option<JointPipelines>,
    pub mesh: MeshBuffers,
    /// One for each `Map`.
    pub maps: Vec<wgpu::TextureView>,
    pub sampler: wgpu::Sampler,
}

impl PipelineBuilder<'_> {
    /// For each draw of an emitter's renderers. `is_framed` says that the automatic camera measures them.
    pub fn renderers(
        &self,
        emitter: &Emitter,
        is_framed: bool,
    ) -> Result<Vec<RendererPipelines>, Diagnostic> {
        let mut all = Vec::new();
        for (index, renderer) in emitter.renderers.iter().enumerate() {
            // The user's code has been checked, so this is an error that only the driver could find.
            let at_renderer = |error: Diagnostic| match error.span.file.is_built_in() {
                true => Diagnostic {
                    span: renderer.span.clone(),
                    ..error
                },
                false => error,
            };
            for variant in Variant::all(self, renderer) {
                all.push(
                    self.variant(emitter, index, &variant, is_framed)
                        .map_err(at_renderer)?,
                );
            }
        }
        Ok(all)
    }

    fn variant(
        &self,
        emitter: &Emitter,
        index: usize,
        variant: &Variant<'_>,
        is_framed: bool,
    ) -> Result<RendererPipelines, Diagnostic> {
        let Variant {
            renderer,
            style,
            part,
            ..
        } = variant;
        let (layouts, site, phase) = (self.layouts, &renderer.span, style.phase());
        let shadow = self.shadow(variant)?;
        let (flags, mesh) = (
            variant.flags(true),
            variant.mesh_constants(shadow.is_some()),
        );
        let compute = |shader: &str, own| {
            let groups = [&layouts.view, &layouts.emitter_group, own];
            self.cache.compute(
                shader,
                &[&self.constants, &flags, &renderer.code, &mesh],
                &groups,
            )
        };
        let preparing = |shader: &str| compute(shader, &layouts.preparing);
        let has_items = !style.kind.geometry.shows_grid();
        let list_volume = || {
            self.cache.compute(
                "list_volume",
                &[],
                &[&layouts.view, &layouts.shaded_cells, &layouts.listing],
            )
        };
        let cull = has_items
            .then(|| preparing("cull"))
            .or_else(|| renderer.sort_group.is_some().then(list_volume));
        let joints = renderer.ribbon_ids.map(|_| {
            Ok::<_, Diagnostic>(JointPipelines {
                bounds: preparing("ribbon_bounds")?,
                keys: preparing("ribbon_keys")?,
                joints: preparing("ribbon_joints")?,
                scan: self.cache.compute("scan_joints", &[], &[])?,
            })
        });
        let sorts = renderer.sorts_alone() || renderer.ribbon_ids == Some(RibbonIds::Many);
        let maps = Map::ALL.map(|map| {
            variant
                .map(map)
                .map_or(Ok(layouts.blank.clone()), |(bitmap, channels)| {
                    self.texture(bitmap, style.frames, channels, site)
                })
        });
        let shines = phase == Phase::Light && self.features.has_lights;
        Ok(RendererPipelines {
            renderer: index,
            phase,
            style: style_of(emitter, variant),
            draw: (phase != Phase::Light)
                .then(|| self.draw(variant))
                .transpose()?,
            shadow,
            cull: cull.transpose()?,
            prepare: (has_items && renderer.needs_frames())
                .then(|| preparing("prepare"))
                .transpose()?,
            store_lights: shines
                .then(|| preparing((style.kind.shader)(style, false)))
                .transpose()?,
            sort: sorts
                .then(|| sort::pipelines(self.cache, layouts))
                .transpose()?,
            bounds: (has_items && is_framed)
                .then(|| compute("bounds", &layouts.bounding))
                .transpose()?,
            joints: joints.transpose()?,
            mesh: part.map_or_else(|| self.mesh(None, site), |(.., part)| self.part(part, site))?,
            maps: maps.into_iter().collect::<Result<_, _>>()?,
            sampler: self.sampler(
                part.filter(|_| renderer.maps[Map::Color as usize].is_none())
                    .map(|(.., part)| part.sampling)
                    .unwrap_or_default(),
                site,
            )?,
        })
    }

    fn draw(&self, variant: &Variant<'_>) -> Result<wgpu::RenderPipeline, Diagnostic> {
        let style = &variant.style;
        let output = match style.phase() {
            Phase::Distortion => Output {
                sums: Some(wgpu::BlendOperation::Add),
                ..Output::flat(HDR_FORMAT)
            },
            _ => Output {
                depth: self.output.depth.map(|_| style.is_opaque()),
                blends: !style.is_opaque() || self.features.shows_overdraw,
                culls: style.is_round
                    || matches!(style.kind.geometry, Geometry::Volume | Geometry::Decals),
                is_alpha_tested: variant.is_alpha_tested(),
                ..self.output
            },
        };
        self.render(variant, variant.is_plain(), false, output)
    }

    fn shadow(&self, variant: &Variant<'_>) -> Result<Option<wgpu::RenderPipeline>, Diagnostic> {
        let style = &variant.style;
        if self.features.has_shadows && style.casts_shadows() {
            return self
                .render(
                    variant,
                    variant.is_plain(),
                    true,
                    Output::shadow(variant.is_alpha_tested()),
                )
                .map(Some);
        }
        let output = Output {
            sums: Some(wgpu::BlendOperation::Max),
            culls: style.is_round || style.kind.geometry == Geometry::Volume,
            ..Output::flat(HDR_FORMAT)
        };
        (self.features.has_opacity_map && style.dims_sunlight())
            .then(|| self.render(variant, false, true, output))
            .transpose()
    }

    fn render(
        &self,
        variant: &Variant<'_>,
        is_plain: bool,
        is_shadow: bool,
        output: Output,
    ) -> Result<wgpu::RenderPipeline, Diagnostic> {
        let (style, layouts) = (&variant.style, self.layouts);
        let groups: &[_] = match style.kind.geometry {
            Geometry::Slice => &[&layouts.view, &layouts.grid],
            Geometry::Volume => &[&layouts.view, &layouts.grid, self.depths()],
            _ => &[
                &layouts.view,
                &layouts.emitter_group,
                &layouts.drawing,
                self.depths(),
            ],
        };
        let code = [
            &self.constants,
            &variant.flags(is_shadow),
            &*variant.renderer.code,
        ];
        self.cache
            .render((style.kind.shader)(style, is_plain), &code, groups, output)
    }
}

fn style_of(emitter: &Emitter, variant: &Variant<'_>) -> StyleUniform {
    let (renderer, plain) = (variant.renderer, geometry::style(variant.renderer, emitter));
    let Some((index, mesh, part)) = variant.part else {
        return plain;
    };
    let is_own = |map: Map| renderer.maps[map as usize].is_some();
    // Shaders discard below a half.
    let cutoff = part
        .cutoff
        .filter(|_| !is_own(Map::Color) && variant.style.is_opaque());
    StyleUniform {
        unit: mesh.unit,
        mesh: index as u32,
        meshes: renderer.meshes.len() as u32,
        skin: mesh.skin.unwrap_or(0),
        normal_scale: if is_own(Map::Normal) {
            1.0
        } else {
            part.normal_scale
        },
        alpha_scale: cutoff.map_or(1.0, |cutoff| 0.5 / cutoff.max(1e-3)),
        emission: Some(part.emission)
            .filter(|emission| *emission != Vec3::ZERO && !is_own(Map::Emission))
            .unwrap_or(Vec3::ONE)
            .extend(1.0)
            .to_array(),
        ..plain
    }
}
