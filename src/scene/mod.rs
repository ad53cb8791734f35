//! Scene files: `model` has their contents as plain types, `read` turns TOML into those, and `edit`
//! changes their text.

mod edit;
mod model;
mod read;

pub use self::edit::{Edit, Place, edited, quoted};
pub use self::model::{
    Apply, Blend, COLOR_MAPS, Camera, ChainShape, Collider, ColliderMaterial, CurveLiteral,
    DataSource, DistanceSlice, Effect, EffectHandler, EffectId, Emitter, EmitterId, EngineModule,
    Facing, Geometry, GridId, GridShape, GridStyle, GridView, Handler, INTERPOLATIONS, ITEM_KEYS,
    Input, Interpolation, Item, ItemCode, ItemId, LINK_STRETCH, Literal, Looping, MAIN_STACKS,
    MAX_COLLIDERS, MAX_INSTANCES, MAX_ITERATIONS, Map, Maps, MeshKeys, Over, Overlay, PROPERTIES,
    Phase, PlacedEmitter, Playing, PostProcessing, Property, RandomLiteral, Renderer, Scene,
    Scenery, Shape, Stack, StackId, Stage, Style, Timeline, TimelineKey, UserValue, WrittenKeys,
};
pub use self::read::{
    is_lone_emitter, keys_of_table, may_be_scene, read, read_text, schema, templates,
};
