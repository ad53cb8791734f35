//! The pipelines, the mesh and the texture of one renderer.

use super::builder::{MeshBuffers, PipelineBuilder};
use super::joints::JointPipelines;
use crate::gpu::Output;
use crate::module::Type;
use crate::program::Renderer;
use crate::scene::{Facing, Geometry};
use crate::source::Diagnostic;

use super::sort::{self, SortPipelines};
use crate::program::RibbonIds;

#[derive(Clone)]
pub struct RendererPipelines {
    pub draw: wgpu::RenderPipeline,
    pub shadow: Option<wgpu::RenderPipeline>,
    /// `None` for a grid.
    pub cull: Option<wgpu::ComputePipeline>,
    pub prepare: Option<wgpu::ComputePipeline>,
    pub sort: Option<SortPipelines>,
    pub bounds: Option<wgpu::ComputePipeline>,
    pub joints: Option<JointPipelines>,
    pub mesh: MeshBuffers,
    pub texture: wgpu::TextureView,
}

impl PipelineBuilder<'_> {
    /// `is_framed` says that the automatic camera measures it.
    pub fn renderer(
        &self,
        renderer: &Renderer,
        is_framed: bool,
    ) -> Result<RendererPipelines, Diagnostic> {
        let (style, layouts, geometry) =
            (&renderer.style, self.layouts, renderer.style.kind.geometry);
        let depths = &layouts.depths[usize::from(self.output.samples > 1)];
        let groups: &[_] = match geometry {
            Geometry::Slice => &[&layouts.view, &layouts.grid],
            Geometry::Volume => &[&layouts.view, &layouts.grid, depths],
            _ => &[
                &layouts.view,
                &layouts.emitter_group,
                &layouts.drawing,
                depths,
            ],
        };
        let is_plain = !style.is_lit()
            && !renderer.has_material
            && !renderer.given.iter().any(|given| given == "soft");
        let shader = (style.kind.shader)(style, is_plain);
        let is_alpha_tested = style.is_opaque()
            && (matches!(geometry, Geometry::Quads | Geometry::Sheets)
                || renderer.has_material
                || renderer.texture.is_some());
        let output = Output {
            depth: self.output.depth.map(|_| style.is_opaque()),
            blends: !style.is_opaque() || self.shows_overdraw,
            culls: style.is_round || geometry == Geometry::Volume,
            is_alpha_tested,
            ..self.output
        };
        let flags = [false, true].map(|is_shadow| self.flags(renderer, is_alpha_tested, is_shadow));
        let [code, shadow_code] = flags
            .each_ref()
            .map(|flags| [&self.constants, flags, &*renderer.code]);
        // The user's code has been checked, so this is an error that only the driver could find.
        let at_renderer = |error: Diagnostic| {
            if error.span.file.is_built_in() {
                Diagnostic {
                    span: renderer.span.clone(),
                    ..error
                }
            } else {
                error
            }
        };
        let shadow = (self.has_shadows && style.casts_shadows()).then(|| {
            self.cache.render(
                shader,
                &shadow_code,
                groups,
                Output::shadow(is_alpha_tested),
            )
        });
        let mesh = mesh_constants(renderer, shadow.is_some());
        let compute = |shader: &str, own| {
            self.cache.compute(
                shader,
                &[&shadow_code[..], &[&mesh]].concat(),
                &[&layouts.view, &layouts.emitter_group, own],
            )
        };
        let has_items = !geometry.shows_grid();
        let cull = has_items.then(|| compute("cull", &layouts.preparing));
        let prepare =
            (has_items && renderer.needs_frames()).then(|| compute("prepare", &layouts.preparing));
        let bounds = (has_items && is_framed).then(|| compute("bounds", &layouts.bounding));
        let sorts = has_items && style.is_sorted() || renderer.ribbon_ids == Some(RibbonIds::Many);
        let joints = renderer.ribbon_ids.map(|_| {
            Ok(JointPipelines {
                bounds: compute("ribbon_bounds", &layouts.preparing)?,
                keys: compute("ribbon_keys", &layouts.preparing)?,
                joints: compute("ribbon_joints", &layouts.preparing)?,
                scan: self.cache.compute("scan_joints", &[], &[])?,
            })
        });
        Ok(RendererPipelines {
            joints: joints.transpose().map_err(at_renderer)?,
            bounds: bounds.transpose().map_err(at_renderer)?,
            draw: self
                .cache
                .render(shader, &code, groups, output)
                .map_err(at_renderer)?,
            shadow: shadow.transpose().map_err(at_renderer)?,
            cull: cull.transpose().map_err(at_renderer)?,
            sort: sorts
                .then(|| sort::pipelines(self.cache, layouts))
                .transpose()?,
            prepare: prepare.transpose().map_err(at_renderer)?,
            mesh: self.mesh(renderer.mesh.as_deref(), &renderer.span)?,
            texture: self.texture(renderer.texture.as_deref(), style.frames, &renderer.span)?,
        })
    }

    /// The constants that `shaders/render/renderer.wgsl` expects.
    fn flags(&self, renderer: &Renderer, is_alpha_tested: bool, is_shadow: bool) -> String {
        let (style, is_overlaid) = (&renderer.style, self.program.is_overlaid);
        let is_given = |name: &str| renderer.given.iter().any(|given| given == name);
        let flags = [
            ("IS_POINTS", style.is_point),
            ("IS_SPRITE", style.kind.geometry == Geometry::Quads),
            ("IS_MESH", renderer.mesh.is_some()),
            ("IS_TRAIL", style.kind.geometry == Geometry::Trails),
            ("IS_ALONG_CHAIN", style.kind.geometry == Geometry::Chains),
            ("IS_SORTED", style.is_sorted()),
            ("IS_LIT", style.is_lit() && !is_overlaid && !is_shadow),
            ("IS_TEXTURED", renderer.texture.is_some() && !is_overlaid),
            (
                "IS_SOFT",
                is_given("soft") && self.output.depth.is_some() && !is_overlaid,
            ),
            ("IS_OVERLAID", is_overlaid),
            ("IS_FILTERED", self.is_filtered),
            ("IS_MULTISAMPLED", self.output.samples > 1 && !is_shadow),
            ("HAS_MATERIAL", renderer.has_material && !is_overlaid),
            ("HAS_SIZE", is_given("size")),
            ("HAS_STRETCH", is_given("stretch")),
            ("HAS_HEADING", renderer.heading.is_some()),
            ("IS_PIECEWISE", renderer.is_piecewise),
            ("IS_BY_BIRTH", renderer.ribbon_ids.is_some()),
            ("IS_TILED", style.tile_length.is_some()),
            (
                "LINGERS",
                renderer
                    .trail
                    .is_some_and(|trail| trail.death_step.is_some()),
            ),
            ("IS_ALPHA_TESTED", is_alpha_tested),
        ];
        let facing = if is_given("stretch") {
            Facing::Velocity
        } else {
            style.facing
        };
        let is_thin = style.kind.geometry != Geometry::Mesh
            && !style.is_round
            && (style.kind.geometry.is_strand()
                || style.kind.geometry == Geometry::Sheets
                || facing == Facing::Orientation
                || !style.is_opaque());
        let numbers = format!(
            "const BLEND = {}u;\nconst FACING = {}u;\nconst TRANSLUCENCY = {:?};\n",
            style.blend() as u32,
            facing as u32,
            if is_thin { 0.6 } else { 0.0 }
        );
        let flags: String = flags
            .iter()
            .map(|(name, holds)| format!("const {name} = {holds};\n"))
            .collect();
        flags + &numbers
    }
}

/// The constants that `shaders/render/bounds.wgsl` and `cull.wgsl` expect.
fn mesh_constants(renderer: &Renderer, casts_shadow: bool) -> String {
    let corners = renderer
        .mesh
        .as_ref()
        .map(|mesh| mesh.bounds)
        .unwrap_or_default();
    let [low, high] =
        corners.map(|corner| Type::VEC3.literal(&corner.to_array().map(f32::to_bits)));
    format!(
        "const CASTS_SHADOW = {casts_shadow};\nconst MESH_LOW = {low};\nconst MESH_HIGH = {high};\n"
    )
}
