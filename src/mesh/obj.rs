//! Wavefront OBJ.

use glam::{Vec2, Vec3};

use super::{Face, Vertex};

fn load(text: &str) -> Result<Vec<tobj::Model>, tobj::LoadError> {
    let options = tobj::LoadOptions {
        ignore_points: true,
        ignore_lines: true,
        ..Default::default()
    };
    let no_materials = |_: &std::path::Path| Err(tobj::LoadError::OpenFileFailed);
    Ok(tobj::load_obj_buf(&mut text.as_bytes(), &options, no_materials)?.0)
}

/// The parser gives no line number, so find the shortest prefix that fails with the same error.
fn line_of(error: tobj::LoadError, text: &str) -> usize {
    let ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    1 + ends.partition_point(|end| load(&text[..*end]).err() != Some(error))
}

pub fn faces(bytes: &[u8]) -> Result<Vec<Face>, String> {
    // Comments and names are often in some old encoding, and are not needed.
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}');
    let models = load(text)
        .map_err(|error| format!("line {} is not valid OBJ ({error})", line_of(error, text)))?;
    let last_words: Vec<&str> = text
        .trim_end()
        .lines()
        .last()
        .unwrap_or_default()
        .split_whitespace()
        .collect();
    if last_words.first() == Some(&"f") && last_words.len() < 4 {
        return Err(format!(
            "it is cut short in line {}",
            text.trim_end().lines().count()
        ));
    }
    let has_bytes = models
        .iter()
        .flat_map(|model| &model.mesh.vertex_color)
        .any(|channel| *channel > 1.5);
    let (white, mut faces) = (if has_bytes { 255.0 } else { 1.0 }, Vec::new());
    for tobj::Model { mesh, .. } in &models {
        // The list is empty if all faces are triangles.
        let mut sides = mesh.face_arities.iter().map(|sides| *sides as usize);
        let mut corners = (0..mesh.indices.len()).map(|corner| vertex(mesh, corner, white));
        while corners.len() > 0 {
            triangulate(
                &corners
                    .by_ref()
                    .take(sides.next().unwrap_or(3))
                    .collect::<Vec<_>>(),
                &mut faces,
            );
        }
    }
    Ok(faces)
}

fn triangulate(polygon: &[Vertex], faces: &mut Vec<Face>) {
    let facing = |face: &Face| super::area_vector(&face.map(|vertex| vertex.position));
    let fan = || (2..polygon.len()).map(|last| [polygon[0], polygon[last - 1], polygon[last]]);
    let normal = fan()
        .map(|face| facing(&face))
        .sum::<Vec3>()
        .normalize_or_zero();
    // A fan overlaps itself only where the polygon is concave.
    if !fan().any(|face| facing(&face).dot(normal) < 0.0) {
        return faces.extend(fan());
    }
    let ((across, up), mut corners) = (normal.any_orthonormal_pair(), Vec::<usize>::new());
    let flat = polygon
        .iter()
        .map(|vertex| [across, up].map(|axis| f64::from(axis.dot(vertex.position))));
    earcut::Earcut::new().earcut(flat, &[], &mut corners);
    let cut = corners
        .as_chunks()
        .0
        .iter()
        .map(|corners: &[usize; 3]| corners.map(|corner| polygon[corner]));
    faces.extend(cut.map(|face @ [a, b, c]| {
        if facing(&face).dot(normal) < 0.0 {
            [a, c, b]
        } else {
            face
        }
    }));
}

fn vertex(mesh: &tobj::Mesh, corner: usize, white: f32) -> Vertex {
    fn entry<const N: usize>(values: &[f32], indices: &[u32], corner: usize) -> Option<[f32; N]> {
        values
            .as_chunks()
            .0
            .get(*indices.get(corner)? as usize)
            .copied()
    }
    let color = entry(&mesh.vertex_color, &mesh.indices, corner).unwrap_or([white; 3]);
    let linear = |channel: f32| crate::color::srgb_to_linear((channel / white).into()) as f32;
    Vertex {
        position: entry(&mesh.positions, &mesh.indices, corner).map_or(Vec3::NAN, Vec3::from),
        normal: entry(&mesh.normals, &mesh.normal_indices, corner).map_or(Vec3::ZERO, Vec3::from),
        // OBJ's texture coordinates start at the bottom of the image.
        uv: entry(&mesh.texcoords, &mesh.texcoord_indices, corner)
            .map_or(Vec2::ZERO, |[u, v]| Vec2::new(u, 1.0 - v)),
        color: Vec3::from(color.map(linear)).extend(1.0),
    }
}
