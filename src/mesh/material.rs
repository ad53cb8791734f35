//! What a mesh file says about the look of its surfaces.

use std::sync::Arc;

use glam::{Affine2, Vec3, Vec4};

#[derive(Clone)]
pub struct Material {
    /// A linear factor on the vertex colours.
    pub tint: Vec4,
    pub uv_transform: Affine2,
    pub emission: Vec3,
    pub normal_scale: f32,
    /// The alpha below which an opaque renderer discards. `None` ignores the texture's alpha.
    pub cutoff: Option<f32>,
    /// For the base colour, the normal and the emission. An error is a sentence.
    pub images: [Option<Result<Image, String>>; 3],
    pub sampling: Sampling,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            tint: Vec4::ONE,
            uv_transform: Affine2::IDENTITY,
            emission: Vec3::ZERO,
            normal_scale: 1.0,
            cutoff: Some(0.5),
            images: Default::default(),
            sampling: Sampling::default(),
        }
    }
}

/// An image that has not been decoded.
#[derive(Clone)]
pub struct Image {
    /// For messages.
    pub name: String,
    pub bytes: Arc<[u8]>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
pub struct Sampling {
    /// Along u and v.
    pub wrap: [Wrap; 2],
    /// Whether magnified texels are squares.
    pub is_nearest: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
pub enum Wrap {
    #[default]
    Repeat,
    Mirror,
    Clamp,
}
