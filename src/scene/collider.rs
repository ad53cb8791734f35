//! Reads a `[[collider]]`.

use std::sync::Arc;

use super::scenery::up_to;
use super::table::{Node, Table};
use super::{Input, stack, value};
use crate::source::{Diagnostics, Snippet, Span, Spanned};

pub const MAX_COLLIDERS: usize = 64;
const DEFAULT_COLOR: [f32; 4] = [0.16, 0.18, 0.23, 1.0];

/// In the order of `shaders/render/collider_shapes.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Sphere,
    Capsule,
    Cylinder,
    Torus,
    Box,
    Plane,
    Mesh,
    Wgsl,
}

pub const SHAPES: [(&str, Shape); 8] = [
    ("sphere", Shape::Sphere),
    ("capsule", Shape::Capsule),
    ("cylinder", Shape::Cylinder),
    ("torus", Shape::Torus),
    ("box", Shape::Box),
    ("plane", Shape::Plane),
    ("mesh", Shape::Mesh),
    ("wgsl", Shape::Wgsl),
];

/// A key that takes the forms of an input.
#[derive(Clone, Copy)]
pub struct Field {
    pub name: &'static str,
    /// Its first word in a `Pose` of `shaders/poses.wgsl`.
    pub word: u32,
    /// One number or three.
    pub default: &'static [f32],
}

impl Shape {
    pub fn name(self) -> &'static str {
        SHAPES[self as usize].0
    }

    fn fields(self) -> Vec<Field> {
        let field = |word: u32| move |name: &'static str, default: &'static [f32]| Field { name, word, default };
        let [center, radius, rotation, first, length, second] = [0, 3, 4, 8, 11, 12].map(field);
        const UP: &[f32] = &[0.0, 1.0, 0.0];
        let own = match self {
            Self::Sphere => vec![radius("radius", &[0.5])],
            Self::Capsule => {
                vec![first("start", &[0.0, -0.5, 0.0]), second("end", &[0.0, 0.5, 0.0]), radius("radius", &[0.5])]
            }
            Self::Cylinder => vec![first("axis", UP), radius("radius", &[0.5]), length("height", &[1.0])],
            Self::Torus => vec![first("axis", UP), radius("radius", &[0.5]), length("tube_radius", &[0.1])],
            Self::Box => vec![first("size", &[1.0; 3])],
            Self::Plane => vec![first("normal", UP)],
            Self::Mesh => vec![length("scale", &[1.0]), radius("margin", &[0.0])],
            Self::Wgsl => vec![],
        };
        [vec![center("center", &[0.0; 3]), rotation("rotation", &[0.0; 3])], own].concat()
    }
}

#[derive(Clone, Copy)]
pub struct ColliderMaterial {
    pub color: [f32; 4],
    pub roughness: f32,
    pub metallic: f32,
    pub glow: f32,
}

pub struct Collider {
    pub name: String,
    pub shape: Shape,
    pub span: Span,
    /// The value of `shape`.
    pub shape_at: Span,
    pub enabled: bool,
    pub fields: Vec<(Field, Option<Spanned<Input>>)>,
    /// A mesh, or a WGSL function.
    pub file: Option<Spanned<String>>,
    pub code: Option<Arc<Snippet>>,
    /// Cells along the longest side of a mesh.
    pub resolution: u32,
    /// `None` if it is not drawn.
    pub material: Option<ColliderMaterial>,
}

pub fn read(parent: &mut Table<'_>, sink: &mut Diagnostics) -> Vec<Collider> {
    let mut colliders: Vec<Collider> = Vec::new();
    for table in parent.tables("collider", sink) {
        let Some(mut new) = collider(table, sink) else { continue };
        if colliders.len() == MAX_COLLIDERS {
            sink.error(&new.span, format!("there are more colliders than the limit of {MAX_COLLIDERS}"));
            break;
        }
        let is_taken = |name: &str| colliders.iter().any(|other| other.name == name);
        if is_taken(&new.name) {
            new.name = stack::numbered(&new.name, is_taken);
        }
        colliders.push(new);
    }
    colliders
}

fn collider(mut table: Table<'_>, sink: &mut Diagnostics) -> Option<Collider> {
    let shape_at = table.span_of("shape");
    let shape = table.kind("shape", "a collider", &SHAPES, sink)?;
    let fields = shape
        .fields()
        .into_iter()
        .map(|field| (field, table.take(field.name).and_then(|node| value::input(&node, sink))));
    let mut collider = Collider {
        fields: fields.collect(),
        name: table.optional("name", sink, Node::name).map_or(shape.name().into(), |name| name.value),
        shape,
        span: table.span.clone(),
        shape_at,
        enabled: table.optional("enabled", sink, Node::boolean).unwrap_or(true),
        file: None,
        code: None,
        resolution: 64,
        material: Some(ColliderMaterial {
            color: table.optional("color", sink, value::color).unwrap_or(DEFAULT_COLOR),
            roughness: table.optional("roughness", sink, up_to(1.0)).unwrap_or(0.55),
            metallic: table.optional("metallic", sink, up_to(1.0)).unwrap_or(0.0),
            glow: table.optional("glow", sink, up_to(1e4)).unwrap_or(0.0),
        }),
    };
    if table.optional("visible", sink, Node::boolean) == Some(false) {
        collider.material = None;
    }
    if shape == Shape::Mesh || shape == Shape::Wgsl && table.has("file") {
        collider.file = table.required("file", sink, Node::string);
    } else if shape == Shape::Wgsl {
        collider.code = table.required("wgsl", sink, Node::snippet);
    }
    if shape == Shape::Mesh {
        collider.resolution =
            table.optional("resolution", sink, |node| node.whole(8..=256)).unwrap_or(collider.resolution);
    }
    table.finish(&format!("a {} collider", shape.name()), sink);
    Some(collider)
}
