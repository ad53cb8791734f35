//! The triangles of a mesh's primitives: morphed, skinned and placed.

use glam::{Mat4, Vec2, Vec4, Vec4Swizzles};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::Mode;
use gltf::{Primitive, Semantic};

use super::accessors::SHORT;
use super::{MAX_TRIANGLES, Placed, Scene, too_many_triangles};
use crate::mesh::skin::Binding;
use crate::mesh::{Face, Vertex};

/// Joints of a skin, with weights that sum to 1.
pub type Influences = Vec<(usize, f32)>;

impl Vertex {
    fn transformed(self, transform: Mat4) -> Self {
        Self {
            position: transform.transform_point3(self.position),
            normal: transform
                .inverse()
                .transpose()
                .transform_vector3(self.normal),
            ..self
        }
    }
}

impl Scene {
    /// A skinned primitive is placed by its `joints` alone, as the specification says.
    pub(super) fn add_mesh(
        &self,
        placed: &Placed<'_>,
        world: &[Mat4],
        faces: &mut Vec<Face>,
        mut binding: Option<&mut Binding>,
    ) -> Result<(), String> {
        let joints = Vec::from_iter(
            placed
                .joints
                .iter()
                .map(|(node, inverse)| world[*node] * *inverse),
        );
        for primitive in placed.mesh.primitives() {
            let vertices = self.vertices(&primitive, placed.morph_weights)?;
            let triangles = self.triangles(&primitive, vertices.len())?;
            let influences = self.influences(&primitive, joints.len(), vertices.len())?;
            let blend = |own: &Influences| {
                own.iter()
                    .map(|(joint, weight)| joints[*joint] * *weight)
                    .sum()
            };
            let skinning: Option<Vec<Mat4>> = influences
                .as_ref()
                .map(|all| all.iter().map(blend).collect());
            for instance in placed.instances.iter().filter(|_| !triangles.is_empty()) {
                if faces.len() + triangles.len() > 2 * MAX_TRIANGLES {
                    return Err(too_many_triangles());
                }
                let first = binding.as_ref().map_or(0, |binding| binding.vertices.len());
                if let Some(binding) = &mut binding {
                    self.bind(
                        binding,
                        placed,
                        &primitive,
                        *instance,
                        influences.as_deref(),
                    )?;
                }
                let rigid = placed
                    .node
                    .map_or(*instance, |node| world[node] * *instance);
                let transform = |index: usize| skinning.as_ref().map_or(rigid, |all| all[index]);
                // A mirror turns faces inside out.
                let corners = |&[a, b, c]: &[usize; 3]| {
                    if transform(a).determinant() < 0.0 {
                        [a, c, b]
                    } else {
                        [a, b, c]
                    }
                };
                let place = |index: usize| Vertex {
                    source: (first + index) as u32,
                    ..vertices[index].transformed(transform(index))
                };
                faces.extend(
                    triangles
                        .iter()
                        .map(|triangle| corners(triangle).map(place)),
                );
            }
        }
        Ok(())
    }

    pub(super) fn attribute(
        &self,
        primitive: &Primitive<'_>,
        semantic: Semantic,
    ) -> Result<Vec<Vec4>, String> {
        primitive
            .get(&semantic)
            .map_or(Ok(Vec::new()), |accessor| self.vectors(&accessor))
    }

    fn vertices(
        &self,
        primitive: &Primitive<'_>,
        morph_weights: &[f32],
    ) -> Result<Vec<Vertex>, String> {
        let mut positions = self.attribute(primitive, Semantic::Positions)?;
        let mut normals = self.attribute(primitive, Semantic::Normals)?;
        for (target, weight) in primitive
            .morph_targets()
            .zip(morph_weights)
            .filter(|(_, weight)| **weight != 0.0)
        {
            for (values, offsets) in [
                (&mut positions, target.positions()),
                (&mut normals, target.normals()),
            ] {
                let offsets = offsets.map_or(Ok(Vec::new()), |accessor| self.vectors(&accessor))?;
                values
                    .iter_mut()
                    .zip(offsets)
                    .for_each(|(value, offset)| *value += offset * weight);
            }
        }
        let (paint, uv_set, uv_transform) = self.base_color(primitive);
        let uvs = self.fractions(primitive, Semantic::TexCoords(uv_set))?;
        let colors = self.fractions(primitive, Semantic::Colors(0))?;
        let has_alpha = primitive
            .get(&Semantic::Colors(0))
            .is_some_and(|colors| colors.dimensions() == Dimensions::Vec4);
        let vertex = |(index, position): (usize, &Vec4)| Vertex {
            position: position.xyz(),
            normal: normals.get(index).copied().unwrap_or_default().xyz(),
            uv: uvs
                .get(index)
                .map_or(Vec2::ZERO, |uv| uv_transform.transform_point2(uv.xy())),
            color: paint
                * colors.get(index).map_or(Vec4::ONE, |color| {
                    if has_alpha { *color } else { color.with_w(1.0) }
                }),
            material: primitive
                .material()
                .index()
                .map_or(u32::MAX, |index| index as u32),
            source: 0,
        };
        Ok(positions.iter().enumerate().map(vertex).collect())
    }

    /// An attribute whose integers stand for 0 to 1 even if the exporter forgot to say so. Only
    /// quantised texture coordinates may be whole numbers.
    fn fractions(
        &self,
        primitive: &Primitive<'_>,
        semantic: Semantic,
    ) -> Result<Vec<Vec4>, String> {
        let used = self.json["extensionsRequired"].as_array();
        let is_quantized =
            used.is_some_and(|names| names.contains(&"KHR_mesh_quantization".into()));
        let plain = primitive
            .get(&semantic)
            .filter(|accessor| !accessor.normalized() && !is_quantized);
        let largest = match plain.map(|accessor| accessor.data_type()) {
            Some(DataType::U8) => 255.0,
            Some(DataType::U16) => 65535.0,
            _ => 1.0,
        };
        Ok(self
            .attribute(primitive, semantic)?
            .into_iter()
            .map(|value| value / largest)
            .collect())
    }

    /// Each vertex's share of the `joints`, if the primitive is skinned.
    fn influences(
        &self,
        primitive: &Primitive<'_>,
        joints: usize,
        count: usize,
    ) -> Result<Option<Vec<Influences>>, String> {
        if joints == 0 || primitive.get(&Semantic::Joints(0)).is_none() {
            return Ok(None);
        }
        let mut all = vec![Influences::new(); count];
        for set in (0..).take_while(|set| primitive.get(&Semantic::Joints(*set)).is_some()) {
            let indices = self.attribute(primitive, Semantic::Joints(set))?;
            let weights = self.fractions(primitive, Semantic::Weights(set))?;
            for (own, (indices, weights)) in all.iter_mut().zip(indices.iter().zip(weights)) {
                own.extend(
                    (0..4)
                        .filter(|part| weights[*part] != 0.0)
                        .map(|part| (indices[part] as usize, weights[part])),
                );
            }
        }
        for own in &mut all {
            if own.iter().any(|(joint, _)| *joint >= joints) {
                return Err("a vertex names a joint that does not exist".into());
            }
            // Rounding leaves the sum a little off 1.
            match own.iter().map(|(_, weight)| weight).sum::<f32>() {
                sum if sum > 0.0 => own.iter_mut().for_each(|(_, weight)| *weight /= sum),
                _ => *own = vec![(0, 1.0)],
            }
        }
        Ok(Some(all))
    }

    /// Points and lines have no surface, and give none.
    fn triangles(
        &self,
        primitive: &Primitive<'_>,
        vertices: usize,
    ) -> Result<Vec<[usize; 3]>, String> {
        let reader =
            primitive.reader(|buffer| self.buffers.get(buffer.index()).map(|bytes| &bytes[..]));
        let corners: Vec<usize> = match primitive.indices() {
            _ if vertices == 0 => Vec::new(),
            Some(indices) if indices.count() > 3 * MAX_TRIANGLES => {
                return Err(too_many_triangles());
            }
            Some(_) => reader
                .read_indices()
                .ok_or(SHORT)?
                .into_u32()
                .map(|index| index as usize)
                .collect(),
            None => (0..vertices).collect(),
        };
        if corners.iter().any(|corner| *corner >= vertices) {
            return Err("a triangle names a vertex that does not exist".into());
        }
        Ok(match primitive.mode() {
            Mode::Triangles => corners.as_chunks().0.to_vec(),
            Mode::TriangleStrip => corners
                .windows(3)
                .enumerate()
                .map(|(at, run)| [run[at % 2], run[1 - at % 2], run[2]])
                .collect(),
            Mode::TriangleFan => corners
                .windows(2)
                .skip(1)
                .map(|run| [corners[0], run[0], run[1]])
                .collect(),
            _ => Vec::new(),
        })
    }
}
