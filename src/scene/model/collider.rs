//! A collider and its shape.

use std::sync::Arc;

use super::input::Input;
use crate::source::{Snippet, Span, Spanned};

pub const MAX_COLLIDERS: usize = 64;

/// In the order of `shaders/render/collider_shapes.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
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
    /// Its first word in a `Pose` of `shaders/common/poses.wgsl`.
    pub word: u32,
    /// One number or three.
    pub default: &'static [f32],
}

impl Shape {
    pub fn name(self) -> &'static str {
        SHAPES[self as usize].0
    }

    pub fn fields(self) -> Vec<Field> {
        let field = |word: u32| {
            move |name: &'static str, default: &'static [f32]| Field {
                name,
                word,
                default,
            }
        };
        let [center, radius, rotation, first, length, second] = [0, 3, 4, 8, 11, 12].map(field);
        const UP: &[f32] = &[0.0, 1.0, 0.0];
        let own = match self {
            Self::Sphere => vec![radius("radius", &[0.5])],
            Self::Capsule => {
                vec![
                    first("start", &[0.0, -0.5, 0.0]),
                    second("end", &[0.0, 0.5, 0.0]),
                    radius("radius", &[0.5]),
                ]
            }
            Self::Cylinder => vec![
                first("axis", UP),
                radius("radius", &[0.5]),
                length("height", &[1.0]),
            ],
            Self::Torus => vec![
                first("axis", UP),
                radius("radius", &[0.5]),
                length("tube_radius", &[0.1]),
            ],
            Self::Box => vec![first("size", &[1.0; 3])],
            Self::Plane => vec![first("normal", UP)],
            Self::Mesh => vec![length("scale", &[1.0]), radius("margin", &[0.0])],
            Self::Wgsl => vec![],
        };
        [
            vec![center("center", &[0.0; 3]), rotation("rotation", &[0.0; 3])],
            own,
        ]
        .concat()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct ColliderMaterial {
    pub color: [f32; 4],
    pub roughness: f32,
    pub metallic: f32,
    pub glow: f32,
}

pub struct Collider {
    pub name: String,
    /// Its name before repeats were numbered.
    pub base_name: String,
    pub shape: Shape,
    pub span: Span,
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
