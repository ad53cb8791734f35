//! Wavefront OBJ.

use glam::Vec3;

use super::Triangle;

pub fn triangles(bytes: &[u8]) -> Result<Vec<Triangle>, String> {
    let options =
        tobj::LoadOptions { triangulate: true, ignore_points: true, ignore_lines: true, ..Default::default() };
    // Comments and names are often in some old encoding, and are not needed.
    let text = String::from_utf8_lossy(bytes);
    let no_materials = |_: &std::path::Path| Err(tobj::LoadError::OpenFileFailed);
    let (models, _) = tobj::load_obj_buf(&mut text.trim_start_matches('\u{feff}').as_bytes(), &options, no_materials)
        .map_err(|error| format!("it is not valid OBJ ({error})"))?;
    let triangles = models.iter().flat_map(|model| {
        let corner = |index: u32| Vec3::from_slice(&model.mesh.positions[3 * index as usize..]);
        model.mesh.indices.as_chunks::<3>().0.iter().map(move |indices| indices.map(corner))
    });
    Ok(triangles.collect())
}
