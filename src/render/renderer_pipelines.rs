//! The pipelines, the triangles and the maps of one draw of a renderer.

use glam::Vec3;

use super::accessors::StyleUniform;
use super::builder::{MeshBuffers, PipelineBuilder};
use super::distortion::{FARTHEST_TARGET, SPLIT_TARGETS};
use super::geometry;
use super::geometry_reader::READ_FORMAT;
use super::joints::JointPipelines;
use super::post_process::HDR_FORMAT;
use super::purpose::Layer;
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
    /// Only for `Layer::Geometry`, whose `draw` reads the vertices.
    pub read_poses: Option<wgpu::RenderPipeline>,
    /// Lists its items. A grid has none, unless it is in a sort group.
    pub cull: Option<wgpu::ComputePipeline>,
    pub prepare: Option<wgpu::ComputePipeline>,
    pub store_lights: Option<wgpu::ComputePipeline>,
    pub sort: Option<SortPipelines>,
    pub bounds: Option<wgpu::ComputePipeline>,
    pub joints: Option<JointPipelines>,
    pub mesh: MeshBuffers,
    /// Whether it needs each particle's move to the next frame.
    pub has_moves: bool,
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
                    self.texture(&bitmap, style.frames, channels, site)
                })
        });
        let reads = has_items
            && style.phase() != Phase::Decal
            && self.features.purpose.layer() == Layer::Geometry;
        let shines = phase == Phase::Light && self.features.has_lights;
        Ok(RendererPipelines {
            renderer: index,
            has_moves: self.features.purpose.layer() == Layer::Motion,
            phase,
            style: style_of(emitter, variant),
            draw: match self.features.purpose.layer() {
                Layer::Geometry => reads.then(|| self.reader(variant, "read_vertices")),
                _ => (phase != Phase::Light).then(|| self.draw(variant)),
            }
            .transpose()?,
            read_poses: reads
                .then(|| self.reader(variant, "read_poses"))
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
                sums: Some(wgpu::BlendOperation::Max),
                others: &FARTHEST_TARGET,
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

    fn reader(
        &self,
        variant: &Variant<'_>,
        entry_points: &str,
    ) -> Result<wgpu::RenderPipeline, Diagnostic> {
        let output = Output {
            blends: false,
            has_points: true,
            ..Output::flat(READ_FORMAT)
        };
        let shader = (variant.style.kind.shader)(&variant.style, false);
        self.pipeline(variant, &format!("{shader}+{entry_points}"), true, output)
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
        let style = &variant.style;
        let is_cutout =
            output.is_alpha_tested && output.samples > 1 && self.features.purpose.keeps_alpha();
        let is_plain = is_plain && !is_cutout;
        let has_own_entry_points = match style.kind.geometry {
            Geometry::Quads => is_plain || style.distorts,
            geometry => geometry.shows_grid() || geometry == Geometry::Decals,
        };
        let entry_points = match (has_own_entry_points, is_cutout) {
            (true, _) => "",
            (_, true) => "+draw_cutout",
            _ => "+draw",
        };
        let is_split =
            self.features.has_distortion && style.phase() == Phase::Blended && !is_shadow;
        let (outputs, others) = if is_split {
            ("+split", &SPLIT_TARGETS[..])
        } else {
            ("+unsplit", output.others)
        };
        let output = Output {
            others,
            is_alpha_tested: output.is_alpha_tested && !is_cutout,
            ..output
        };
        self.pipeline(
            variant,
            &[(style.kind.shader)(style, is_plain), entry_points, outputs].concat(),
            is_shadow,
            output,
        )
    }

    fn pipeline(
        &self,
        variant: &Variant<'_>,
        shaders: &str,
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
        self.cache.render(shaders, &code, groups, output)
    }
}

fn style_of(emitter: &Emitter, variant: &Variant<'_>) -> StyleUniform {
    let (renderer, plain) = (variant.renderer, geometry::style(variant.renderer, emitter));
    let Some((index, mesh, part)) = variant.part else {
        return plain;
    };
    let is_own = |map: Map| renderer.maps[map as usize].is_some();
    let mut parts = renderer.meshes.iter().flat_map(|mesh| &mesh.model.parts);
    let has_own_emission = parts.any(|part| part.emission != Vec3::ZERO);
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
            .filter(|_| has_own_emission && !is_own(Map::Emission))
            .unwrap_or(Vec3::ONE)
            .extend(1.0)
            .to_array(),
        ..plain
    }
}
