//! Scene files: `model` has their contents as plain types, `read` turns TOML into those, and `save`
//! edits their text.

mod model;
mod read;
mod save;

pub use self::model::{
    Apply, COLOR_MAPS, Camera, Collider, ColliderMaterial, CurveLiteral, DataSource, DistanceSlice,
    Emitter, EmitterId, EngineModule, Facing, Geometry, GridId, GridShape, GridStyle, GridView,
    Handler, INTERPOLATIONS, ITEM_KEYS, Input, Interpolation, Item, ItemCode, ItemId, LINK_STRETCH,
    Literal, Looping, MAIN_STACKS, MAX_COLLIDERS, MAX_ITERATIONS, Over, Overlay, PROPERTIES,
    PlacedEmitter, PostProcessing, Property, Renderer, Scene, Scenery, Shape, Stack, StackId,
    Stage, Style, UserValue,
};
pub use self::read::{read, schema, templates};
pub use self::save::{Change, SaveLocation, rewritten};
