//! Tells the draw shaders where an attribute lies. See `shaders/draw/fields.wgsl`.

use super::Subject;
use crate::compile::{Layout, Scalar};

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Field {
    lanes: [u32; 4],
    fallback: [u32; 4],
    scalar: u32,
    pub size: u32,
    padding: [u32; 2],
}

impl Field {
    /// Any scalar or vector. Its size is 0 if there is none at the path.
    pub fn any(layout: &Layout, path: Option<&str>) -> Self {
        let mut field = Self { lanes: [u32::MAX; 4], ..bytemuck::Zeroable::zeroed() };
        if let Some((column, subject)) = path.and_then(|path| Subject::find(layout, path)) {
            (field.scalar, field.size) = (subject.scalar as u32, subject.size as u32);
            for (component, word) in (subject.first_word..).take(subject.size).enumerate() {
                field.lanes[component] = column.lanes.get(word).map_or(u32::MAX, |lane| lane.packed());
                field.fallback[component] = column.default[word];
            }
        }
        field
    }

    /// A float attribute. `rest` fills the components that it lacks, which a module's own declaration can cause.
    pub fn floats(layout: &Layout, name: &str, rest: f32) -> Self {
        let found = Self::any(layout, Some(name));
        let mut field = if found.scalar == Scalar::F32 as u32 { found } else { Self::any(layout, None) };
        field.fallback[field.size as usize..].fill(rest.to_bits());
        field
    }
}
