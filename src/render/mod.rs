//! Draws a simulation, with its overlays, into a texture.

mod accessors;
mod camera;
mod colliders;
mod components;
mod grids;
mod layouts;
mod overlay;
mod particles;
mod pass;
mod pipelines;
mod post_process;
mod renderer_pipelines;
mod scene_renderer;
mod shaders;
mod sort;
mod targets;
mod textures;
mod views;

pub use camera::Orbit;

pub use components::{Component, components, components_of};
pub use overlay::{brief, brief_words};
pub use pipelines::{DrawCache, Pipelines};
pub use scene_renderer::SceneRenderer;
pub use textures::{FORMAT, MAX_SIDE, color_texture, read_image, save_png};
