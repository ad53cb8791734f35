//! Reads an accessor of any component type as floats.

use glam::Vec4;
use gltf::Accessor;
use gltf::accessor::{DataType, Dimensions, Item, Iter};

use super::{MAX_TRIANGLES, Scene, invalid, too_many_triangles};

pub const SHORT: &str = "a buffer is shorter than the file says";

impl Scene {
    /// Components that the accessor lacks are 0.
    pub(super) fn vectors(&self, accessor: &Accessor<'_>) -> Result<Vec<Vec4>, String> {
        if accessor.count() > 3 * MAX_TRIANGLES {
            return Err(too_many_triangles());
        }
        let written = &self.json["accessors"][accessor.index()];
        if written["bufferView"].is_null() && written["sparse"].is_null() || accessor.count() == 0 {
            return Ok(vec![Vec4::ZERO; accessor.count()]);
        }
        let (vectors, largest) = match accessor.data_type() {
            DataType::I8 => (self.of_type::<i8>(accessor)?, 127.0),
            DataType::U8 => (self.of_type::<u8>(accessor)?, 255.0),
            DataType::I16 => (self.of_type::<i16>(accessor)?, 32767.0),
            DataType::U16 => (self.of_type::<u16>(accessor)?, 65535.0),
            DataType::F32 => return self.of_type::<f32>(accessor),
            DataType::U32 => return Err(invalid("a vertex has 32-bit integers")),
        };
        let normalize = |vector: Vec4| {
            if accessor.normalized() {
                (vector / largest).max(Vec4::NEG_ONE)
            } else {
                vector
            }
        };
        Ok(vectors.into_iter().map(normalize).collect())
    }

    fn of_type<T: Item + Copy + Into<f32>>(
        &self,
        accessor: &Accessor<'_>,
    ) -> Result<Vec<Vec4>, String> {
        match accessor.dimensions() {
            Dimensions::Vec2 => self.of_size::<T, 2>(accessor),
            Dimensions::Vec3 => self.of_size::<T, 3>(accessor),
            Dimensions::Vec4 => self.of_size::<T, 4>(accessor),
            _ => Err(invalid("a vertex attribute is not a vector")),
        }
    }

    fn of_size<T: Copy + Into<f32>, const N: usize>(
        &self,
        accessor: &Accessor<'_>,
    ) -> Result<Vec<Vec4>, String>
    where
        [T; N]: Item,
    {
        let items = Iter::<[T; N]>::new(accessor.clone(), |buffer| {
            self.buffers.get(buffer.index()).map(|bytes| &bytes[..])
        });
        let widen = |item: [T; N]| {
            Vec4::from_array(std::array::from_fn(|at| {
                item.get(at).map_or(0.0, |part| (*part).into())
            }))
        };
        Ok(items
            .ok_or(SHORT)?
            .take(accessor.count())
            .map(widen)
            .collect())
    }
}
