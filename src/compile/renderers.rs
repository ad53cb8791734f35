//! Binds an emitter's renderers: their properties, materials, textures and meshes.

use std::sync::Arc;

use super::bind::{BoundInput, Stack};
use super::binder::Binder;
use super::call::Call;
use super::types::{Scalar, Type};
use crate::data::Bitmap;
use crate::mesh::Mesh;
use crate::module::{Hints, PREFIX};
use crate::scene::{self, GridStyle, Input, RendererKind, Style};
use crate::source::{Diagnostic, Snippet, Span, Spanned, beside};

/// What a renderer can be told about each particle.
pub struct Property {
    pub name: &'static str,
    pub ty: Type,
    /// What it is without a key: the attribute, if there is one of the right type, or else the WGSL.
    pub attribute: &'static str,
    pub otherwise: &'static str,
    range: [f32; 2],
}

const fn property(
    name: &'static str,
    ty: Type,
    attribute: &'static str,
    otherwise: &'static str,
    most: f32,
) -> Property {
    Property { name, ty, attribute, otherwise, range: [0.0, most] }
}

pub static PROPERTIES: [Property; 18] = [
    property("position", Type::VEC3, "position", "0.0", 10.0),
    property("color", Type::VEC4, "color", "1.0", 1.0),
    property("visible", Type::BOOL, "", "true", 1.0),
    property("size", Type::F32, "size", "0.1", 1.0),
    property("width", Type::F32, "size", "0.1", 1.0),
    property("scale", Type::VEC3, "", "1.0", 4.0),
    property("rotation", Type::F32, "rotation", "0.0", std::f32::consts::TAU),
    property("orientation", Type::VEC4, "orientation", "0.0, 0.0, 0.0, 1.0", 1.0),
    property("velocity", Type::VEC3, "velocity", "0.0", 10.0),
    property("stretch", Type::F32, "", "0.0", 0.2),
    property("frame", Type::F32, "frame", "0.0", 64.0),
    property("taper", Type::F32, "", "f32(IS_TRAIL)", 1.0),
    property("fade", Type::F32, "", "f32(IS_TRAIL)", 1.0),
    property("tiling", Type::Vector(2, Scalar::F32), "", "1.0", 32.0),
    property("soft", Type::F32, "", "0.0", 1.0),
    property("glow", Type::F32, "", "0.0", 10.0),
    property("roughness", Type::F32, "", "0.45", 1.0),
    property("metallic", Type::F32, "", "0.0", 1.0),
];

pub struct BoundRenderer {
    /// The renderer's place among its emitter's.
    pub index: usize,
    /// Named after the renderer.
    pub material: Stack,
    /// Those that have a key.
    pub properties: Vec<BoundInput>,
    pub texture: Option<Arc<Bitmap>>,
    pub mesh: Option<Arc<Mesh>>,
}

impl BoundRenderer {
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.material.calls().chain(self.properties.iter().filter_map(BoundInput::call))
    }

    pub fn property(&self, name: &str) -> Option<&BoundInput> {
        self.properties.iter().find(|property| property.name == name)
    }
}

/// A renderer, compiled.
#[derive(Clone)]
pub struct Renderer {
    /// Such as `sparks/sprite`.
    pub name: String,
    pub span: Span,
    pub style: Style,
    pub cells: GridStyle,
    /// The functions that `shaders/render/renderer.wgsl` lists.
    pub code: String,
    pub params: Vec<u32>,
    pub value_slots: Vec<(usize, usize)>,
    /// The properties that have a key.
    pub given: Vec<String>,
    pub has_material: bool,
    /// Changes when the user changes the material's code.
    pub material_key: u64,
    pub texture: Option<Arc<Bitmap>>,
    pub mesh: Option<Arc<Mesh>>,
    pub trail: Option<Trail>,
}

impl Renderer {
    /// The sizes of the two buffers that it is sorted in, and of the one for its directions.
    pub fn buffer_bytes(&self, emitter: &super::Emitter) -> [u64; 3] {
        let is_strand = matches!(self.style.kind, RendererKind::Ribbon | RendererKind::Tube);
        let items = emitter.layout.capacity / emitter.links.filter(|_| is_strand).unwrap_or(1);
        let joints = u64::from(emitter.layout.capacity) * u64::from(self.trail.map_or(1, |trail| trail.points));
        let pairs = u64::from(self.style.is_sorted()) * u64::from(items) * 8;
        [pairs, pairs, u64::from(self.style.needs_frames()) * joints * 16]
    }
}

/// A ring of past positions, which is a hidden attribute so that it moves and is kept like any other.
#[derive(Clone, Copy)]
pub struct Trail {
    /// The points that are drawn, and the steps between them.
    pub points: u32,
    pub spacing: f32,
    /// The steps between two entries of the ring.
    pub every: u32,
    /// The ring's first quad.
    pub start: u32,
}

impl Trail {
    pub fn new(style: &Style, step_rate: f64) -> Self {
        let steps = (style.duration * step_rate).max(1.0);
        let points = style.points.min(steps.ceil() as u32 + 1);
        let spacing = steps / f64::from(points - 1);
        Self { points, spacing: spacing as f32, every: (spacing - 1e-6).ceil() as u32, start: 0 }
    }

    pub fn entries(&self) -> u32 {
        self.points + 2
    }

    /// A ring with another pace is of no use, so the name has that too.
    pub fn attribute(&self, renderer: &str) -> String {
        format!("{PREFIX}{renderer}_every_{}", self.every)
    }
}

impl Binder<'_, '_> {
    pub fn renderer(&mut self, index: usize, written: &scene::Renderer, material: Stack) -> BoundRenderer {
        let mut properties = Vec::new();
        for property in &PROPERTIES {
            let given = written.properties.iter().find(|(key, _)| key.value == property.name);
            // The kernel that records a trail needs something to call.
            let is_recorded = property.name == "position" && written.style.kind == RendererKind::Trail;
            let recorded = is_recorded.then(|| implied("Particle.position", &written.span));
            let Some(input) = given.map_or(recorded.as_ref(), |(_, input)| input.as_ref()) else { continue };
            let bare = self.bare_attribute(input, &property.ty);
            let bound = self.field(&material.path, property.name, property.ty.clone(), bare.as_ref().unwrap_or(input));
            let hints = Hints { range: Some(property.range), ..Hints::default() };
            properties.extend(bound.map(|bound| BoundInput { hints, ..bound }));
        }
        let (vfs, cache, sink) = (&mut *self.context.finder.vfs, &mut *self.context.cache, &mut *self.context.sink);
        let texture = written.texture.as_ref().and_then(|Spanned { value, span }| {
            let picture = Bitmap::load(&beside(span, value), vfs, &mut cache.stores.bitmaps);
            sink.accept(picture.map_err(|why| Diagnostic::error(span, why)))
        });
        let mesh = (written.style.kind == RendererKind::Mesh).then(|| {
            let name = written.mesh.clone().unwrap_or_else(|| written.span.holding("sphere".into()));
            sink.accept(Mesh::named(&name, vfs, &mut cache.stores.meshes))
        });
        BoundRenderer { index, material, properties, texture, mesh: mesh.flatten() }
    }

    /// `"heat"` stands for `"Particle.heat"`.
    fn bare_attribute(&self, input: &Spanned<Input>, ty: &Type) -> Option<Spanned<Input>> {
        let Input::Expression(snippet) = &input.value else { return None };
        let attribute = self.scope.table(crate::module::Namespace::Particle)?.get(snippet.text.trim())?;
        let (own, lacks_alpha) =
            (format!("Particle.{}", attribute.name), (&attribute.ty, ty) == (&Type::VEC3, &Type::VEC4));
        Some(implied(&if lacks_alpha { format!("vec4f({own}, 1.0)") } else { own }, &input.span))
    }
}

fn implied(code: &str, span: &Span) -> Spanned<Input> {
    span.holding(Input::Expression(Snippet::implied(code, span)))
}
