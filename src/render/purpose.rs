//! What frames are drawn for, and what they show besides the renderers.

use crate::gpu::Output;
use crate::scene::{Blend, Geometry, Phase, Style};

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The whole picture, with scenery, post-processing and overlays.
    Picture { keeps_alpha: bool },
    /// Only the renderers, in linear light, in a host's attachments.
    Host(Output),
    /// One layer, linear and premultiplied, in a texture of `HDR_FORMAT`.
    Bake(Layer),
}

/// `shaders/bake/layer_names.wgsl` repeats the numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layer {
    Color,
    Albedo,
    Emission,
    Normal,
    Motion,
    /// As white matter under the sun alone.
    Light,
    /// No picture, but the poses and the vertices that it would be drawn from.
    Geometry,
}

impl Purpose {
    pub fn keeps_alpha(self) -> bool {
        matches!(self, Self::Picture { keeps_alpha: true } | Self::Bake(_))
    }

    pub fn layer(self) -> Layer {
        if let Self::Bake(layer) = self {
            layer
        } else {
            Layer::Color
        }
    }
}

impl Layer {
    /// How a renderer is drawn in it. `None` if it is left out.
    pub fn style(self, style: Style) -> Option<Style> {
        let is_matter = style.phase() != Phase::Light && style.kind.geometry != Geometry::Slice;
        match self {
            _ if style.distorts => None,
            Self::Color => Some(style),
            _ if !is_matter => None,
            Self::Albedo | Self::Light if style.blend() == Blend::Additive => None,
            Self::Light => Some(Style {
                lit: Some(true),
                shadows: Some(style.phase() != Phase::Decal),
                ..style
            }),
            _ => Some(Style {
                shadows: Some(false),
                ..style
            }),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shown {
    Drawn,
    /// It hides what is behind it, and leaves the picture empty there.
    Holdout,
    Absent,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Backdrop {
    /// With the sky. Unless it is drawn, the background is transparent.
    pub ground: Shown,
    pub colliders: Shown,
}

impl Backdrop {
    pub const SCENERY: Self = Self {
        ground: Shown::Drawn,
        colliders: Shown::Drawn,
    };
    pub const TRANSPARENT: Self = Self {
        ground: Shown::Absent,
        colliders: Shown::Drawn,
    };
    pub const HOLDOUT: Self = Self {
        ground: Shown::Holdout,
        colliders: Shown::Holdout,
    };
}
