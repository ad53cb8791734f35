//! Draws a simulation, with its overlays, into a texture.

mod camera;
mod extent;
mod field;
mod grids;
mod layers;
mod overlay;
mod painter;
mod picture;
mod pipelines;
mod solids;

pub use camera::Orbit;
pub use extent::Extent;
pub use overlay::{Overlay, RAMP, Subject, subjects};
pub use painter::Painter;
pub use picture::{FORMAT, MAX_SIDE, color_texture, save_png};
pub use pipelines::{DrawCache, Pipelines};
