//! The triangles of a mesh's primitives: morphed, skinned and placed.

use glam::{Affine2, Mat4, Vec2, Vec4, Vec4Swizzles};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::Mode;
use gltf::{Primitive, Semantic};
use serde::Deserialize;
use serde_json::Value;

use super::accessors::SHORT;
use super::{MAX_TRIANGLES, Scene, too_many_triangles};
use crate::mesh::{Face, Vertex};

fn floats<T: for<'a> Deserialize<'a>>(json: &Value, default: T) -> T {
    T::deserialize(json).unwrap_or(default)
}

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
        mesh: &gltf::Mesh<'_>,
        morph_weights: Option<&[f32]>,
        joints: &[Mat4],
        instances: &[Mat4],
        faces: &mut Vec<Face>,
    ) -> Result<(), String> {
        for primitive in mesh.primitives() {
            let vertices = self.vertices(&primitive, morph_weights.unwrap_or_default())?;
            let triangles = self.triangles(&primitive, vertices.len())?;
            let skinning = self.skinning(&primitive, joints, vertices.len())?;
            for instance in instances.iter().filter(|_| !triangles.is_empty()) {
                if faces.len() + triangles.len() > 2 * MAX_TRIANGLES {
                    return Err(too_many_triangles());
                }
                let transform =
                    |index: usize| skinning.as_ref().map_or(*instance, |all| all[index]);
                // A mirror turns faces inside out.
                let corners = |&[a, b, c]: &[usize; 3]| {
                    if transform(a).determinant() < 0.0 {
                        [a, c, b]
                    } else {
                        [a, b, c]
                    }
                };
                let place = |index: usize| vertices[index].transformed(transform(index));
                faces.extend(
                    triangles
                        .iter()
                        .map(|triangle| corners(triangle).map(place)),
                );
            }
        }
        Ok(())
    }

    fn attribute(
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
        let (paint, uv_set, uv_transform) = self.material(primitive);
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

    /// The base colour, and the set and transform of the coordinates that its texture uses.
    fn material(&self, primitive: &Primitive<'_>) -> (Vec4, u32, Affine2) {
        let material = &self.json["materials"][primitive.material().index().unwrap_or(usize::MAX)];
        let (metal, glossy) = (
            &material["pbrMetallicRoughness"],
            &material["extensions"]["KHR_materials_pbrSpecularGlossiness"],
        );
        let (color, texture) = match metal.is_null() {
            true => (&glossy["diffuseFactor"], &glossy["diffuseTexture"]),
            false => (&metal["baseColorFactor"], &metal["baseColorTexture"]),
        };
        let transform = &texture["extensions"]["KHR_texture_transform"];
        let uv_transform = Affine2::from_scale_angle_translation(
            floats(&transform["scale"], [1.0; 2]).into(),
            -floats(&transform["rotation"], 0.0_f32),
            floats(&transform["offset"], [0.0; 2]).into(),
        );
        let set = transform["texCoord"]
            .as_u64()
            .or(texture["texCoord"].as_u64());
        (
            floats(color, [1.0; 4]).into(),
            set.unwrap_or(0) as u32,
            uv_transform,
        )
    }

    /// Each vertex's blend of the joints, if the primitive is skinned.
    fn skinning(
        &self,
        primitive: &Primitive<'_>,
        joints: &[Mat4],
        count: usize,
    ) -> Result<Option<Vec<Mat4>>, String> {
        if joints.is_empty() || primitive.get(&Semantic::Joints(0)).is_none() {
            return Ok(None);
        }
        let mut blends = vec![Mat4::ZERO; count];
        for set in (0..).take_while(|set| primitive.get(&Semantic::Joints(*set)).is_some()) {
            let influences = self.attribute(primitive, Semantic::Joints(set))?;
            let weights = self.fractions(primitive, Semantic::Weights(set))?;
            for (blend, (indices, weights)) in blends.iter_mut().zip(influences.iter().zip(weights))
            {
                for part in (0..4).filter(|part| weights[*part] != 0.0) {
                    *blend += *joints
                        .get(indices[part] as usize)
                        .ok_or("a vertex names a joint that does not exist")?
                        * weights[part];
                }
            }
        }
        // The last entry is the sum of the weights, which rounding leaves a little off 1.
        let normalize = |blend: Mat4| {
            if blend.w_axis.w > 0.0 {
                blend / blend.w_axis.w
            } else {
                joints[0]
            }
        };
        Ok(Some(blends.into_iter().map(normalize).collect()))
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
