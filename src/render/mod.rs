//! Draws a simulation, with its overlays, into a texture.

mod accessors;
mod builder;
mod camera;
mod colliders;
mod components;
mod distortion;
mod draws;
mod frame;
mod geometry;
mod geometry_reader;
mod grids;
mod joints;
mod layouts;
mod lens;
mod lights;
mod mipmaps;
mod overlay;
mod particles;
mod pass;
mod pipelines;
mod post_process;
mod purpose;
mod renderer_pipelines;
mod scene_renderer;
mod shared_list;
mod sort;
mod sort_group;
mod targets;
mod textures;
mod variant;
mod views;

pub use self::camera::Orbit;
pub use self::components::{Component, components, components_of};
pub use self::frame::Attachments;
pub use self::geometry_reader::{Drawn, DrawnPose, DrawnVertex, GeometryReader};
pub use self::lens::Lens;
pub use self::lights::LightCounts;
pub use self::overlay::{brief, brief_words};
pub use self::pipelines::Pipelines;
pub use self::post_process::HDR_FORMAT;
pub use self::purpose::{Backdrop, Layer, Purpose, Shown};
pub use self::scene_renderer::SceneRenderer;
pub use self::textures::{
    FORMAT, MAX_SIDE, color_texture, read_floats, read_image, save_png, write_png,
};
