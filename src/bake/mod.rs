//! Bakes a run into textures that other engines can play: flipbooks and vertex animation.

mod atlas;
mod files;
mod flipbook;
mod framing;
mod glb;
mod layers;
mod maps;
mod recording;
mod run;
mod settings;
mod spread;
mod timing;
mod vertex_animation;

pub use self::files::Format;
pub use self::flipbook::Baked;
pub use self::run::Progress;
pub use self::settings::{BakedMap, Frames, Settings};
pub use self::vertex_animation::bake_vertices;
