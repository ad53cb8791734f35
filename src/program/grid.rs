//! Where the cells of a grid are stored.

use index_vec::IndexVec;

use super::emitter::{BufferKind, PersistentRange, RangeKey};
use super::ids::AttributeId;
use crate::module::Type;
use crate::scene::GridShape;

#[derive(Clone, Debug)]
pub struct Grid {
    pub name: String,
    pub shape: GridShape,
    /// If it follows its emitter: the offsets in the state buffer of that one's position, orientation
    /// and scale. Each is `None` if nothing writes it.
    pub transform: Option<[Option<u32>; 3]>,
    pub columns: IndexVec<AttributeId, CellColumn>,
}

#[derive(Clone, Debug, Hash)]
pub struct CellColumn {
    pub name: String,
    pub ty: Type,
    pub default: Vec<u32>,
    /// Its offset in the shared buffer, if anything writes it. The cells are in order of x, then y,
    /// then z.
    pub start: Option<u32>,
    /// If modules add to it: the offset of the sums in the atomics buffer, with two words for each
    /// number.
    pub sums: Option<u32>,
}

impl Grid {
    pub fn column(&self, name: &str) -> Option<&CellColumn> {
        self.columns.iter().find(|column| column.name == name)
    }

    /// The words of `Cells` in `shaders/kernel/cells.wgsl`.
    pub fn words(&self) -> Vec<u32> {
        let place = self.shape.corner().extend(self.shape.cell_size);
        let words = [
            self.shape.resolution.extend(0).to_array(),
            place.to_array().map(f32::to_bits),
        ]
        .concat();
        let transform = self
            .transform
            .iter()
            .flatten()
            .map(|offset| offset.unwrap_or(u32::MAX));
        words.into_iter().chain(transform).collect()
    }

    pub fn persistent(&self) -> impl Iterator<Item = PersistentRange> {
        self.columns.iter().filter_map(|column| {
            let start = column.start?;
            Some(PersistentRange {
                key: RangeKey::Cells {
                    grid: self.name.clone(),
                    attribute: column.name.clone(),
                    ty: column.ty.clone(),
                },
                buffer: BufferKind::Shared,
                words: start..start + self.shape.cells() * column.default.len() as u32,
                initial: column.default.clone(),
            })
        })
    }
}
