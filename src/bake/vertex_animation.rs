//! Bakes one renderer into a mesh, and textures that move its vertices.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};

use glam::{Affine3A, Mat3, Quat, Vec2, Vec3, Vec4};
use serde_json::json;

use super::Frames;
use super::files;
use super::glb::{self, Vertex};
use super::layers::Renderers;
use super::run::{Progress, Run};
use super::timing::Timing;
use crate::live::Replica;
use crate::mesh::PackedVertex;
use crate::program::Renderer;
use crate::render::{Drawn, DrawnPose, DrawnVertex, Orbit};
use crate::scene::{Geometry, Phase};
use crate::source::{PendingFile, quoted_list};

const MAX_WIDTH: usize = 4096;
const MAX_HEIGHT: usize = 4096;
const MAX_VERTICES: usize = 4_000_000;

/// A rigid mesh has one texel, and anything else one for each vertex.
#[derive(Clone, Copy, Default)]
struct Texel {
    position: Vec3,
    is_drawn: bool,
    /// A quaternion, or a normal.
    direction: Vec4,
    scale: Vec3,
    color: Vec4,
}

/// One copy of the geometry. After its particle has died, another one takes it over.
struct Piece {
    /// Its mesh and that one's part. Only a particle with the same can take it.
    shape: [usize; 2],
    texels: Range<usize>,
    last_frame: usize,
}

#[derive(Default)]
struct Recording {
    pieces: Vec<Piece>,
    /// The piece of each shape and particle of the last frame.
    owners: HashMap<([usize; 2], [u32; 2]), usize>,
    /// For each shape, the pieces that have been unused for a frame.
    spare: HashMap<[usize; 2], Vec<usize>>,
    frames: Vec<Vec<Texel>>,
    /// Each with the index of its texel.
    vertices: Vec<(Vertex, usize)>,
    indices: Vec<u32>,
}

impl Recording {
    fn texels(&self) -> usize {
        self.pieces.last().map_or(0, |piece| piece.texels.end)
    }

    fn begin_frame(&mut self) {
        let frame = self.frames.len();
        // A piece stays empty for a frame between two particles, so that it does not fly from one to the other.
        let mut freed = Vec::from_iter(
            self.owners
                .extract_if(|_, piece| self.pieces[*piece].last_frame + 1 < frame)
                .map(|(_, piece)| piece),
        );
        freed.sort_unstable();
        freed.into_iter().for_each(|piece| {
            self.spare
                .entry(self.pieces[piece].shape)
                .or_default()
                .push(piece)
        });
        self.frames.push(vec![Texel::default(); self.texels()]);
    }

    /// `geometry` gives the vertices and the triangles of a new piece.
    fn add(
        &mut self,
        shape: [usize; 2],
        identity: [u32; 2],
        texels: &[Texel],
        geometry: impl FnOnce() -> (Vec<Vertex>, Vec<u32>),
    ) {
        let (frame, first) = (self.frames.len() - 1, self.texels());
        let index = *self.owners.entry((shape, identity)).or_insert_with(|| {
            self.spare
                .get_mut(&shape)
                .and_then(Vec::pop)
                .unwrap_or(self.pieces.len())
        });
        if index == self.pieces.len() {
            let ((vertices, indices), first_vertex) = (geometry(), self.vertices.len() as u32);
            self.vertices.extend(
                vertices
                    .into_iter()
                    .enumerate()
                    .map(|(nth, vertex)| (vertex, first + nth % texels.len())),
            );
            self.indices
                .extend(indices.into_iter().map(|index| first_vertex + index));
            self.pieces.push(Piece {
                shape,
                texels: first..first + texels.len(),
                last_frame: frame,
            });
            self.frames[frame].resize(first + texels.len(), Texel::default());
        }
        self.pieces[index].last_frame = frame;
        self.frames[frame][self.pieces[index].texels.clone()].copy_from_slice(texels);
    }

    fn add_rigid(&mut self, draws: &[Drawn<'_, DrawnPose>]) {
        for draw in draws.iter().filter(|draw| draw.part[1] == 0) {
            for pose in draw
                .values
                .iter()
                .filter(|pose| pose.is_drawn != 0 && pose.center.is_finite())
            {
                let Some((scale, rotation)) = scale_and_rotation(pose.axes()) else {
                    continue;
                };
                let texel = Texel {
                    position: pose.center,
                    is_drawn: true,
                    direction: rotation.normalize().into(),
                    scale,
                    color: pose.color.into(),
                };
                self.add(draw.part, pose.identity, &[texel], || {
                    let (mut vertices, mut indices) = (Vec::new(), Vec::new());
                    for part in &draw.renderer.meshes[draw.part[0]].model.parts {
                        indices.extend(
                            part.indices
                                .iter()
                                .map(|index| index + vertices.len() as u32),
                        );
                        vertices.extend(part.vertices.iter().map(unpacked));
                    }
                    (vertices, indices)
                });
            }
        }
    }

    fn add_soft(&mut self, draws: &[Drawn<'_, DrawnVertex>]) {
        for draw in draws {
            for item in draw.values.chunks(draw.vertices_per_item).filter(|item| {
                item[0].is_drawn != 0 && item.iter().all(|vertex| vertex.position.is_finite())
            }) {
                let normal = |vertex: &DrawnVertex| vertex.normal.normalize_or(Vec3::Y);
                let texel = |vertex: &DrawnVertex| Texel {
                    position: vertex.position,
                    is_drawn: true,
                    direction: normal(vertex).extend(1.0),
                    scale: Vec3::ONE,
                    color: vertex.color.into(),
                };
                let vertex = |own: &DrawnVertex| Vertex {
                    position: own.position,
                    normal: normal(own),
                    uv: own.uv,
                    texel: Vec2::ZERO,
                    color: [1.0; 4],
                };
                self.add(
                    draw.part,
                    [item[0].id, item[0].instance],
                    &Vec::from_iter(item.iter().map(texel)),
                    || {
                        let vertices = Vec::from_iter(item.iter().map(vertex));
                        let indices = facing_outward(&vertices, &draw.indices);
                        (vertices, indices)
                    },
                );
            }
        }
    }

    /// Shrinks each unused piece to a point of its nearest pose, and keeps neighbouring quaternions on one
    /// side, so that frames can be interpolated.
    fn fill_gaps(&mut self, is_rigid: bool) {
        let texels = self.texels();
        self.frames
            .iter_mut()
            .for_each(|frame| frame.resize(texels, Texel::default()));
        for piece in &self.pieces {
            let (first, frames) = (piece.texels.start, &mut self.frames);
            let mut last = frames
                .iter()
                .map(|frame| frame[first])
                .find(|texel| texel.is_drawn)
                .unwrap_or_default();
            for frame in 0..frames.len() {
                if !frames[frame][first].is_drawn {
                    let coming = frames
                        .get(frame + 1)
                        .map(|next| next[first])
                        .filter(|next| next.is_drawn && !last.is_drawn);
                    frames[frame][piece.texels.clone()].fill(Texel {
                        is_drawn: false,
                        scale: Vec3::ZERO,
                        ..coming.unwrap_or(last)
                    });
                }
                let own = &mut frames[frame][first];
                if is_rigid && own.direction.dot(last.direction) < 0.0 {
                    own.direction = -own.direction;
                }
                last = *own;
            }
        }
    }
}

/// `None` for what has no area. A flattened mesh has lost one axis, which the other two give.
fn scale_and_rotation(axes: Mat3) -> Option<(Vec3, Quat)> {
    let unit = [0, 1, 2].map(|axis| axes.col(axis).try_normalize());
    let [x, y, z] = [0, 1, 2].map(|axis| {
        unit[axis].or_else(|| {
            unit[(axis + 1) % 3]?
                .cross(unit[(axis + 2) % 3]?)
                .try_normalize()
        })
    });
    let (signs, rotation, _) =
        Affine3A::from_mat3(Mat3::from_cols(x?, y?, z?)).to_scale_rotation_translation();
    let scale = signs * Vec3::from([0, 1, 2].map(|axis| axes.col(axis).length()));
    (scale.is_finite() && rotation.is_finite()).then_some((scale, rotation))
}

fn unpacked(vertex: &PackedVertex) -> Vertex {
    let floats = vertex.map(f32::from_bits);
    Vertex {
        position: Vec3::from_slice(&floats),
        normal: Vec3::from_slice(&floats[3..]),
        uv: Vec2::from_slice(&floats[6..]),
        texel: Vec2::ZERO,
        color: bytemuck::cast::<_, [u16; 4]>([vertex[8], vertex[9]])
            .map(|channel| f32::from(channel) / 65535.0),
    }
}

/// Plunge draws most shapes from both sides, but other engines cull those that wind clockwise.
fn facing_outward(vertices: &[Vertex], indices: &[u32]) -> Vec<u32> {
    let agreement = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|index| &vertices[index as usize]);
        (b.position - a.position)
            .cross(c.position - a.position)
            .dot(a.normal)
    };
    let is_flipped = indices.as_chunks().0.iter().map(agreement).sum::<f32>() < 0.0;
    indices
        .as_chunks()
        .0
        .iter()
        .flat_map(|&[a, b, c]| if is_flipped { [a, c, b] } else { [a, b, c] })
        .collect()
}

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
    let all = program
        .emitters
        .iter()
        .flat_map(|emitter| &emitter.renderers);
    alone.hidden = BTreeSet::from_iter(
        all.map(|other| other.name.clone())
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
