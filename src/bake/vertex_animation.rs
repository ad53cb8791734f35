//! Bakes one renderer into a mesh, and textures that move its vertices.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use glam::{Vec2, Vec3, Vec4};
use serde_json::json;

use super::Frames;
use super::files;
use super::glb::{self, Vertex};
use super::layers::Renderers;
use super::recording::{Recording, Texel};
use super::run::{Progress, Run};
use super::timing::Timing;
use crate::live::Replica;
use crate::program::Renderer;
use crate::render::Orbit;
use crate::scene::{Geometry, Phase};
use crate::source::{PendingFile, quoted_list};

const MAX_WIDTH: usize = 4096;
const MAX_HEIGHT: usize = 4096;
const MAX_VERTICES: usize = 4_000_000;

/// The one renderer with triangles of its own that is not hidden.
fn chosen(replica: &Replica) -> Result<&Renderer, String> {
    let all = replica
        .program()
        .whole_emitters()
        .iter()
        .flat_map(|emitter| &emitter.renderers);
    let has_triangles = |own: &&Renderer| {
        matches!(own.style.phase(), Phase::Opaque | Phase::Blended)
            && own.cells.is_none()
            && !own.style.is_point
    };
    match Vec::from_iter(
        all.filter(has_triangles)
            .filter(|own| !replica.hidden.contains(&own.name)),
    )[..]
    {
        [only] => Ok(only),
        [] => Err(
            "vertex animation needs a mesh, tube, ribbon, trail, sheet or sprite renderer".into(),
        ),
        ref several => Err(format!(
            "vertex animation holds one renderer; choose one of {} with `--emitters`",
            quoted_list(several.iter().map(|own| own.name.as_str()))
        )),
    }
}

/// Writes the mesh to `path` and the other files beside it, and returns their paths.
pub fn bake_vertices(
    replica: &Replica,
    frames: Frames,
    path: &Path,
    progress: Progress<'_>,
) -> Result<Vec<PathBuf>, String> {
    let (renderer, program, count) = (chosen(replica)?, replica.program(), frames.count as usize);
    if count > MAX_HEIGHT {
        return Err(format!("vertex animation has at most {MAX_HEIGHT} frames"));
    }
    let is_rigid = renderer.style.kind.geometry == Geometry::Mesh
        && renderer.meshes.iter().all(|mesh| mesh.skin.is_none());
    let names: &[&str] = if is_rigid {
        &["position", "rotation", "scale", "color"]
    } else {
        &["position", "normal", "color"]
    };
    let textures = Vec::from_iter(
        names
            .iter()
            .map(|name| files::beside(path, &format!("_{name}"), "exr")),
    );
    let paths = [
        &[path.into()],
        &textures[..],
        &[files::beside(path, "", "json")],
    ]
    .concat();
    files::check(&paths, "columns", &replica.inputs())?;

    let mut alone = replica.clone();
    alone.hidden = BTreeSet::from_iter(
        program
            .renderers()
            .map(|other| other.name.clone())
            .filter(|name| *name != renderer.name),
    );
    let Timing { every, filled } = Timing::new(&alone, frames, progress)?;
    let (mut run, mut recording) = (Run::new(&alone, frames.from, every)?, Recording::default());
    let mut reader = Renderers::new(&alone).reader(
        run.simulation()?,
        Orbit::from(program.camera.unwrap_or_default()),
    )?;
    for frame in 0..frames.count {
        let simulation = run.advance_to(frame, frames.count, |share| progress("baking", share))?;
        recording.begin_frame();
        match is_rigid {
            _ if frame >= filled => {}
            true => recording.add_rigid(&reader.poses(simulation)?),
            false => recording.add_soft(&reader.vertices(simulation)?),
        }
        let rows = recording.texels().div_ceil(MAX_WIDTH);
        if recording.vertices.len() > MAX_VERTICES {
            return Err(format!(
                "the mesh would have over {MAX_VERTICES} vertices; bake fewer particles, or simpler ones"
            ));
        } else if rows * count > MAX_HEIGHT {
            return Err(format!(
                "a frame needs {rows} rows of a texture, which has at most {MAX_HEIGHT}; so far {} frames would work",
                MAX_HEIGHT / rows
            ));
        }
    }
    if recording.pieces.is_empty() {
        return Err(format!("`{}` draws nothing in these frames", renderer.name));
    }
    recording.fill_gaps(is_rigid);

    let width = recording.texels().min(MAX_WIDTH);
    let rows = recording.texels().div_ceil(width);
    let size = Vec2::new(width as f32, (rows * count) as f32);
    let positions = || {
        recording
            .frames
            .iter()
            .flatten()
            .map(|texel| texel.position)
    };
    let [low, high] =
        [Vec3::min, Vec3::max].map(|pick| positions().reduce(pick).unwrap_or_default());
    let placed = |&(vertex, texel): &(Vertex, usize)| Vertex {
        texel: (Vec2::new((texel % width) as f32, (texel / width) as f32) + 0.5) / size,
        ..vertex
    };
    let mut written = vec![files::write(
        path,
        &glb::bytes(
            &renderer.name,
            &Vec::from_iter(recording.vertices.iter().map(placed)),
            &recording.indices,
        )?,
    )?];
    for (name, path) in names.iter().zip(&textures) {
        let value = |texel: &Texel| match *name {
            "position" => ((texel.position - low)
                / (high - low).max(Vec3::splat(f32::MIN_POSITIVE)))
            .extend(texel.is_drawn.into()),
            "scale" => texel.scale.extend(1.0),
            "color" => texel.color,
            _ => texel.direction,
        };
        let pixel = |at: usize| {
            recording.frames[at / (width * rows)]
                .get(at % (width * rows))
                .map_or(Vec4::ZERO, value)
                .to_array()
        };
        written.push(files::write_exr(path, size.as_uvec2().into(), pixel)?);
    }
    let description = json!({
        "kind": if is_rigid { "rigid" } else { "soft" },
        "frames": count, "frames_per_second": program.step_rate / f64::from(every),
        "width": width, "rows_per_frame": rows,
        "bounds": {"min": low.to_array(), "max": high.to_array()},
        "mesh": files::name_of(path),
        "maps": serde_json::Map::from_iter(names.iter().zip(&textures).map(|(name, path)| ((*name).into(), files::name_of(path).into()))),
    });
    written.push(files::write_json(&paths[paths.len() - 1], &description)?);
    PendingFile::publish_all(&mut written).map(|()| paths)
}
