//! Draws a simulation, with its overlays, into a texture.

mod camera;
mod field;
mod grids;
mod layers;
mod overlay;
mod painter;
mod picture;
mod pipelines;
mod shaders;
mod solids;
mod subject;

pub use camera::Orbit;

pub use overlay::{brief, brief_words};
pub use painter::Painter;
pub use picture::{FORMAT, MAX_SIDE, color_texture, save_png};
pub use pipelines::{DrawCache, Pipelines};
pub use subject::{Subject, subjects, subjects_of};
