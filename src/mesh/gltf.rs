//! Reads text or binary glTF: the default scene's triangles, with node transforms applied.

use std::path::Path;
use std::sync::Arc;

use glam::{Mat4, Vec4};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::Mode;

use super::{Face, MAX_TRIANGLES, Vertex};
use crate::source::Vfs;

pub struct Scene {
    pub document: gltf::Document,
    pub buffers: Vec<Arc<[u8]>>,
}

pub fn open(bytes: &[u8], path: &Path, vfs: &Vfs) -> Result<Scene, String> {
    let invalid = |error: gltf::Error| format!("it is not valid glTF ({error})");
    let gltf::Gltf { document, mut blob } =
        catching_panics(|| gltf::Gltf::from_slice(bytes).map_err(invalid))?;
    let buffers = document.buffers().map(|buffer| match buffer.source() {
        gltf::buffer::Source::Uri(uri) if !uri.starts_with("data:") => {
            let name = urlencoding::decode(uri).map_err(|error| error.to_string())?;
            vfs.bytes(&vfs.normalize(&path.with_file_name(&*name)))
        }
        source => Ok(
            gltf::buffer::Data::from_source_and_blob(source, None, &mut blob)
                .map_err(invalid)?
                .0
                .into(),
        ),
    });
    Ok(Scene {
        buffers: buffers.collect::<Result<_, _>>()?,
        document,
    })
}

/// The gltf crate trusts some of a file's indices and sizes, and panics when they are wrong.
pub fn catching_panics<T>(read: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(read))
        .unwrap_or_else(|_| Err("it is not valid glTF".into()))
}

impl Scene {
    /// The scene's nodes with parents before children, each with its parent's index in the list.
    pub fn nodes(&self) -> Result<Vec<(gltf::Node<'_>, Option<usize>)>, String> {
        let scene = self
            .document
            .default_scene()
            .or_else(|| self.document.scenes().next());
        let mut pending: Vec<_> = scene
            .iter()
            .flat_map(gltf::Scene::nodes)
            .map(|node| (node, None))
            .collect();
        let mut nodes = Vec::new();
        while let Some((node, parent)) = pending.pop() {
            if nodes.len() == self.document.nodes().len() {
                return Err("its nodes do not form a tree".into());
            }
            pending.extend(node.children().map(|child| (child, Some(nodes.len()))));
            nodes.push((node, parent));
        }
        Ok(nodes)
    }

    pub fn faces(&self) -> Result<Vec<Face>, String> {
        catching_panics(|| {
            let (mut triangles, mut transforms) = (Vec::new(), Vec::<Mat4>::new());
            if self.document.scenes().next().is_none() {
                self.document
                    .meshes()
                    .try_for_each(|mesh| self.add(&mesh, Mat4::IDENTITY, &mut triangles))?;
            }
            for (node, parent) in self.nodes()? {
                let transform = parent.map_or(Mat4::IDENTITY, |parent| transforms[parent])
                    * Mat4::from_cols_array_2d(&node.transform().matrix());
                node.mesh()
                    .iter()
                    .try_for_each(|mesh| self.add(mesh, transform, &mut triangles))?;
                transforms.push(transform);
            }
            Ok(triangles)
        })
    }

    fn add(
        &self,
        mesh: &gltf::Mesh<'_>,
        transform: Mat4,
        triangles: &mut Vec<Face>,
    ) -> Result<(), String> {
        let short = || "a buffer is shorter than the file says".to_owned();
        for primitive in mesh.primitives() {
            let Some(accessor) = primitive.get(&gltf::Semantic::Positions) else {
                continue;
            };
            if (accessor.data_type(), accessor.dimensions()) != (DataType::F32, Dimensions::Vec3) {
                return Err(
                    "its positions are not three floats each; export it without quantisation"
                        .into(),
                );
            }
            if triangles.len() > MAX_TRIANGLES || accessor.count() > 3 * MAX_TRIANGLES {
                return Err(format!(
                    "it has more triangles than the limit of {MAX_TRIANGLES}"
                ));
            }
            let reader =
                primitive.reader(|buffer| self.buffers.get(buffer.index()).map(|bytes| &bytes[..]));
            let place =
                |position: [f32; 3]| Vertex::at(transform.transform_point3(position.into()));
            let mut vertices: Vec<Vertex> = reader
                .read_positions()
                .ok_or_else(short)?
                .map(place)
                .collect();
            let (turn, paint) = (
                transform.inverse().transpose(),
                Vec4::from(
                    primitive
                        .material()
                        .pbr_metallic_roughness()
                        .base_color_factor(),
                ),
            );
            let mut normals = reader.read_normals();
            let mut uvs = reader.read_tex_coords(0).map(|uvs| uvs.into_f32());
            let mut colors = reader.read_colors(0).map(|colors| colors.into_rgba_f32());
            for vertex in &mut vertices {
                vertex.normal = turn.transform_vector3(
                    normals
                        .as_mut()
                        .and_then(Iterator::next)
                        .unwrap_or_default()
                        .into(),
                );
                vertex.uv = uvs
                    .as_mut()
                    .and_then(Iterator::next)
                    .unwrap_or_default()
                    .into();
                vertex.color = paint
                    * colors
                        .as_mut()
                        .and_then(Iterator::next)
                        .map_or(Vec4::ONE, Vec4::from);
            }
            let indices: Vec<u32> = match primitive.indices() {
                Some(_) => reader
                    .read_indices()
                    .ok_or_else(short)?
                    .into_u32()
                    .take(3 * MAX_TRIANGLES + 3)
                    .collect(),
                None => (0..vertices.len() as u32).collect(),
            };
            let corners = indices
                .iter()
                .map(|index| vertices.get(*index as usize).copied());
            let corners: Vec<Vertex> = corners
                .collect::<Option<_>>()
                .ok_or("a triangle names a vertex that does not exist")?;
            let faces: Vec<Face> = match primitive.mode() {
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
                _ => continue,
            };
            // A mirroring transform reverses the winding order.
            let mirrors = transform.determinant() < 0.0;
            triangles.extend(
                faces
                    .into_iter()
                    .map(|[a, b, c]| if mirrors { [a, c, b] } else { [a, b, c] }),
            );
        }
        Ok(())
    }
}
