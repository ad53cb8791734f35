//! Draws a simulation, with its overlays, into a texture.

mod accessors;
mod builder;
mod camera;
mod colliders;
mod components;
mod grids;
mod joints;
mod layouts;
mod lens;
mod mipmaps;
mod overlay;
mod particles;
mod pass;
mod pipelines;
mod post_process;
mod renderer_pipelines;
mod scene_renderer;

mod sort;
mod targets;
mod textures;
mod views;

pub use self::camera::Orbit;
pub use self::components::{Component, components, components_of};
pub use self::lens::Lens;
pub use self::overlay::{brief, brief_words};
pub use self::pipelines::Pipelines;
pub use self::scene_renderer::{Attachments, SceneRenderer};
pub use self::textures::{FORMAT, MAX_SIDE, color_texture, read_image, save_png, write_png};
