//! The ids of a scene's parts. They are valid within one version of the scene. Across versions,
//! parts are matched by name.

index_vec::define_index_type! {
    /// In the order of the file.
    pub struct EmitterId = u32;
DEFAULT = EmitterId::new(0);
}

index_vec::define_index_type! {
    /// An item of one stack, in running order.
    pub struct ItemId = u32;
}

index_vec::define_index_type! {
    /// Among all effects of a program. Each is followed by the effects within it.
    pub struct EffectId = u32;
}

/// A stack of the system, or of one emitter. The numbers count that emitter's stages, handlers or
/// renderers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StackId {
    SystemSpawn,
    SystemUpdate,
    EmitterSpawn,
    EmitterUpdate,
    ParticleSpawn,
    ParticleUpdate,
    Stage(usize),
    Handler(usize),
    Material(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GridId {
    pub emitter: EmitterId,
    /// The grid's index within that emitter.
    pub index: usize,
}
