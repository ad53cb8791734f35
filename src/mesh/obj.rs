//! Wavefront OBJ.

use glam::{Vec2, Vec3};

use super::{Face, Vertex};

pub fn faces(bytes: &[u8]) -> Result<Vec<Face>, String> {
    let options =
        tobj::LoadOptions { triangulate: true, ignore_points: true, ignore_lines: true, ..Default::default() };
    // Comments and names are often in some old encoding, and are not needed.
    let text = String::from_utf8_lossy(bytes);
    let no_materials = |_: &std::path::Path| Err(tobj::LoadError::OpenFileFailed);
    let (models, _) = tobj::load_obj_buf(&mut text.trim_start_matches('\u{feff}').as_bytes(), &options, no_materials)
        .map_err(|error| format!("it is not valid OBJ ({error})"))?;
    let faces = models.iter().flat_map(|tobj::Model { mesh, .. }| {
        (0..mesh.indices.len() / 3).map(move |face| [0, 1, 2].map(|corner| vertex(mesh, 3 * face + corner)))
    });
    Ok(faces.collect())
}

fn vertex(mesh: &tobj::Mesh, corner: usize) -> Vertex {
    fn entry<const N: usize>(values: &[f32], indices: &[u32], corner: usize) -> Option<[f32; N]> {
        values.as_chunks().0.get(*indices.get(corner)? as usize).copied()
    }
    let color = entry(&mesh.vertex_color, &mesh.indices, corner).unwrap_or([1.0; 3]);
    Vertex {
        position: entry(&mesh.positions, &mesh.indices, corner).map_or(Vec3::NAN, Vec3::from),
        normal: entry(&mesh.normals, &mesh.normal_indices, corner).map_or(Vec3::ZERO, Vec3::from),
        // OBJ counts from the bottom of an image.
        uv: entry(&mesh.texcoords, &mesh.texcoord_indices, corner).map_or(Vec2::ZERO, |[u, v]| Vec2::new(u, 1.0 - v)),
        color: Vec3::from(color.map(|channel| crate::scene::srgb_to_linear(channel.into()) as f32)).extend(1.0),
    }
}
