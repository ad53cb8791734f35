//! Draws a simulation, with its overlays, into a texture.

mod camera;
mod develop;
mod field;
mod grids;
mod layers;
mod layouts;
mod looks;
mod overlay;
mod painter;
mod pass;
mod picture;
mod pipelines;
mod shaders;
mod solids;
mod sort;
mod subject;
mod targets;
mod views;

pub use camera::Orbit;

pub use overlay::{brief, brief_words};
pub use painter::Painter;
pub use picture::{FORMAT, MAX_SIDE, color_texture, read_picture, save_png};
pub use pipelines::{DrawCache, Pipelines};
pub use subject::{Subject, subjects, subjects_of};
