//! One draw of a renderer, and the constants that specialise its shaders.

use super::builder::{PipelineBuilder, constants};
use super::mipmaps::Channels;
use super::purpose::{Layer, Purpose};
use crate::data::{ModelPart, Texture};
use crate::module::Type;
use crate::program::{DrawnMesh, Renderer, SharedList};
use crate::scene::{Facing, Geometry, Map, Style};

/// A renderer has one, or one for each part of each of its meshes.
pub struct Variant<'a> {
    builder: &'a PipelineBuilder<'a>,
    pub renderer: &'a Renderer,
    /// As it is drawn. Overlays show distortion as sprites.
    pub style: Style,
    /// With the mesh's index.
    pub part: Option<(usize, &'a DrawnMesh, &'a ModelPart)>,
}

impl<'a> Variant<'a> {
    pub fn all(builder: &'a PipelineBuilder<'a>, renderer: &'a Renderer) -> Vec<Self> {
        let style = match builder.features.purpose {
            Purpose::Bake(layer) => layer.style(renderer.style),
            _ => Some(Style {
                distorts: renderer.style.distorts && builder.features.has_distortion,
                ..renderer.style
            }),
        };
        let Some(style) = style else {
            return Vec::new();
        };
        let meshes = renderer.meshes.iter().enumerate();
        let parts = meshes.flat_map(|(index, mesh)| {
            mesh.model
                .parts
                .iter()
                .map(move |part| Some((index, mesh, &**part)))
        });
        let parts = parts.chain(renderer.meshes.is_empty().then_some(None));
        parts
            .map(|part| Self {
                builder,
                renderer,
                style,
                part,
            })
            .collect()
    }

    /// The renderer's own map takes the place of its mesh's.
    pub fn map(&self, map: Map) -> Option<(Texture, Channels)> {
        let channels = if map.is_color() {
            Channels::Color
        } else {
            Channels::Numbers
        };
        let of_mesh = || {
            let (.., part) = self.part?;
            let has_alpha = map == Map::Color && part.cutoff.is_some();
            let bitmap = Texture::Bytes(part.bitmaps.get(map as usize)?.clone()?);
            Some((
                bitmap,
                if map.is_color() && !has_alpha {
                    Channels::OpaqueColor
                } else {
                    channels
                },
            ))
        };
        self.renderer.maps[map as usize]
            .clone()
            .map(|own| (own, channels))
            .or_else(of_mesh)
    }

    fn has_maps(&self) -> bool {
        Map::ALL.into_iter().any(|map| self.map(map).is_some())
    }

    fn has_emission(&self) -> bool {
        let glows = self
            .part
            .is_some_and(|(.., part)| part.emission != glam::Vec3::ZERO);
        glows
            || self.renderer.maps[Map::Emission as usize].is_some()
            || self.renderer.is_given("emission")
    }

    /// Whether its fragments need only a colour and a place in the picture.
    pub fn is_plain(&self) -> bool {
        let reads_particle =
            self.renderer.has_material || self.has_emission() || self.renderer.is_given("erosion");
        !self.style.is_lit()
            && !reads_particle
            && !self.renderer.is_given("soft")
            && self.builder.features.purpose.layer() == Layer::Color
    }

    pub fn is_alpha_tested(&self) -> bool {
        let has_holes = self
            .map(Map::Color)
            .is_some_and(|(_, channels)| channels == Channels::Color);
        let is_cut = self.renderer.has_material || has_holes || self.renderer.is_given("erosion");
        self.style.is_opaque()
            && (matches!(self.style.kind.geometry, Geometry::Quads | Geometry::Sheets) || is_cut)
    }

    /// The constants that `shaders/render/renderer.wgsl` expects.
    pub fn flags(&self, is_shadow: bool) -> String {
        let Self {
            builder,
            renderer,
            style,
            ..
        } = self;
        let (geometry, is_overlaid) = (style.kind.geometry, builder.features.is_overlaid);
        let has = |map: Map| self.map(map).is_some() && !is_overlaid;
        let is_grouped = matches!(renderer.shared_list(), Some(SharedList::Group(_)));
        let flags = constants(&[
            ("IS_POINTS", style.is_point),
            ("IS_SPRITE", geometry == Geometry::Quads),
            ("IS_MESH", geometry == Geometry::Mesh),
            ("IS_TRAIL", geometry == Geometry::Trails),
            ("IS_ALONG_CHAIN", geometry == Geometry::Chains),
            ("IS_DECAL", geometry == Geometry::Decals),
            ("IS_LIGHT", geometry == Geometry::Lights),
            ("IS_DISTORTION", style.distorts),
            ("IS_SHADOW", is_shadow),
            ("IS_SORTED", style.is_sorted() || is_grouped),
            ("IS_GROUPED", is_grouped && !is_shadow),
            ("IS_LIT", style.is_lit() && !is_overlaid && !is_shadow),
            ("HAS_MAPS", self.has_maps() && !is_overlaid),
            ("IS_TEXTURED", has(Map::Color)),
            ("HAS_NORMAL_MAP", has(Map::Normal)),
            ("HAS_EMISSION_MAP", has(Map::Emission)),
            ("HAS_MOTION_MAP", has(Map::Motion)),
            ("HAS_SIX_WAY", has(Map::SixWayA)),
            ("HAS_EMISSION", self.has_emission() && !is_overlaid),
            (
                "IS_EMISSION_PREMULTIPLIED",
                matches!(
                    renderer.maps[Map::Emission as usize],
                    Some(Texture::Floats(_))
                ),
            ),
            ("HAS_EROSION", renderer.is_given("erosion") && !is_overlaid),
            (
                "IS_SOFT",
                renderer.is_given("soft") && builder.output.depth.is_some() && !is_overlaid,
            ),
            ("IS_OVERLAID", is_overlaid),
            ("IS_FILTERED", builder.features.is_filtered),
            ("IS_MULTISAMPLED", builder.output.samples > 1 && !is_shadow),
            (
                "HAS_GROUND",
                builder.features.has_ground && geometry == Geometry::Decals,
            ),
            ("HAS_MATERIAL", renderer.has_material && !is_overlaid),
            ("HAS_SIZE", renderer.is_given("size")),
            ("HAS_STRETCH", renderer.is_given("stretch")),
            ("HAS_TIME", renderer.is_given("time")),
            ("HAS_HEADING", renderer.heading.is_some()),
            ("HAS_SEVERAL_MESHES", renderer.meshes.len() > 1),
            (
                "IS_SKINNED",
                self.part.is_some_and(|(_, mesh, _)| mesh.skin.is_some()),
            ),
            ("IS_PIECEWISE", renderer.is_piecewise),
            ("IS_BY_BIRTH", renderer.ribbon_ids.is_some()),
            ("IS_TILED", style.tile_length.is_some()),
            (
                "LINGERS",
                renderer
                    .trail
                    .is_some_and(|trail| trail.death_step.is_some()),
            ),
            ("IS_ALPHA_TESTED", self.is_alpha_tested()),
        ]);
        let facing = if renderer.is_given("stretch") {
            Facing::Velocity
        } else {
            style.facing
        };
        let is_thin = !matches!(geometry, Geometry::Mesh | Geometry::Decals)
            && !style.is_round
            && (geometry.is_strand()
                || geometry == Geometry::Sheets
                || facing == Facing::Orientation
                || !style.is_opaque());
        format!(
            "{flags}const BLEND = {}u;\nconst FACING = {}u;\nconst TRANSLUCENCY = {:?};\n",
            style.blend() as u32,
            facing as u32,
            if is_thin { 0.6 } else { 0.0 }
        )
    }

    /// The constants that `shaders/render/bounds.wgsl` and `cull.wgsl` expect.
    pub fn mesh_constants(&self, casts_shadow: bool) -> String {
        let corners = self
            .part
            .map(|(_, mesh, _)| mesh.model.bounds)
            .unwrap_or_default();
        let [low, high] =
            corners.map(|corner| Type::VEC3.literal(&corner.to_array().map(f32::to_bits)));
        format!(
            "const CASTS_SHADOW = {casts_shadow};\nconst MESH_LOW = {low};\nconst MESH_HIGH = {high};\n"
        )
    }
}
