//! The ids of a program's parts. They are valid within one version of a scene.

index_vec::define_index_type! {
    /// An attribute within one namespace of one emitter or grid. It also indexes that namespace's
    /// columns.
    pub struct AttributeId = u32;
}

index_vec::define_index_type! {
    pub struct KernelId = u32;
}

index_vec::define_index_type! {
    pub struct ValueId = u32;
}
