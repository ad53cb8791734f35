//! Finds the joints and the morph targets that move a primitive's vertices.

use glam::{Mat4, Vec3, Vec4};
use gltf::{Primitive, Semantic};

use super::primitive::Influences;
use super::{Placed, Scene, invalid};
use crate::mesh::skin::{Binding, BoundVertex};

/// Adds the item if it is new. A mesh's primitives come one after another, so a known item is near the end.
fn index_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter()
        .rev()
        .take(4096)
        .position(|known| *known == item)
        .map(|back| list.len() - 1 - back)
        .unwrap_or_else(|| {
            list.push(item);
            list.len() - 1
        })
}

fn vector_at(vectors: &[Vec4], index: usize) -> Vec3 {
    vectors.get(index).copied().unwrap_or_default().truncate()
}

impl Scene {
    /// Adds the vertices of one instance of a primitive.
    pub(super) fn bind(
        &self,
        binding: &mut Binding,
        placed: &Placed<'_>,
        primitive: &Primitive<'_>,
        instance: Mat4,
        influences: Option<&[Influences]>,
    ) -> Result<(), String> {
        let node = placed
            .node
            .ok_or_else(|| invalid("it has an animation, but no scene"))?;
        let joints = influences.map_or(vec![(node, instance)], |_| placed.joints.clone());
        let joints = Vec::from_iter(
            joints
                .into_iter()
                .map(|joint| index_in(&mut binding.joints, joint)),
        );
        let (positions, normals) = (
            self.attribute(primitive, Semantic::Positions)?,
            self.attribute(primitive, Semantic::Normals)?,
        );
        let first = binding.vertices.len();
        binding.vertices.extend((0..positions.len()).map(|index| {
            BoundVertex {
                position: vector_at(&positions, index),
                normal: vector_at(&normals, index),
                influences: influences
                    .map_or(&[(0, 1.0)][..], |all| &all[index])
                    .iter()
                    .map(|(joint, weight)| (joints[*joint], *weight))
                    .collect(),
                offsets: Vec::new(),
            }
        }));
        for (index, target) in primitive.morph_targets().enumerate() {
            let rest = placed.morph_weights.get(index).copied().unwrap_or(0.0);
            let morph = index_in(&mut binding.morphs, (node, index, rest));
            let [positions, normals] = [target.positions(), target.normals()]
                .map(|offsets| offsets.map_or(Ok(Vec::new()), |accessor| self.vectors(&accessor)));
            let lists = [positions?, normals?];
            for (at, vertex) in binding.vertices[first..].iter_mut().enumerate() {
                let offsets = lists.each_ref().map(|list| vector_at(list, at));
                vertex
                    .offsets
                    .extend((offsets != [Vec3::ZERO; 2]).then_some((morph, offsets)));
            }
        }
        Ok(())
    }
}
