//! Collects what a renderer draws, frame by frame, as pieces of one mesh and their texels.

use std::collections::HashMap;
use std::ops::Range;

use glam::{Affine3A, Mat3, Quat, Vec2, Vec3, Vec4};

use super::glb::Vertex;
use crate::mesh::PackedVertex;
use crate::render::{Drawn, DrawnPose, DrawnVertex};

/// A rigid mesh has one texel, and anything else one for each vertex.
#[derive(Clone, Copy, Default)]
pub struct Texel {
    pub position: Vec3,
    pub is_drawn: bool,
    /// A quaternion, or a normal.
    pub direction: Vec4,
    pub scale: Vec3,
    pub color: Vec4,
}

/// One copy of the geometry. After its particle has died, another one takes it over.
pub struct Piece {
    /// Its mesh and that one's part. Only a particle with the same can take it.
    shape: [usize; 2],
    texels: Range<usize>,
    last_frame: usize,
}

#[derive(Default)]
pub struct Recording {
    pub pieces: Vec<Piece>,
    /// The piece of each shape and particle of the last frame.
    owners: HashMap<([usize; 2], [u32; 2]), usize>,
    /// For each shape, the pieces that have been unused for a frame.
    spare: HashMap<[usize; 2], Vec<usize>>,
    pub frames: Vec<Vec<Texel>>,
    /// Each with the index of its texel.
    pub vertices: Vec<(Vertex, usize)>,
    pub indices: Vec<u32>,
}

impl Recording {
    pub fn texels(&self) -> usize {
        self.pieces.last().map_or(0, |piece| piece.texels.end)
    }

    pub fn begin_frame(&mut self) {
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

    pub fn add_rigid(&mut self, draws: &[Drawn<'_, DrawnPose>]) {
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

    pub fn add_soft(&mut self, draws: &[Drawn<'_, DrawnVertex>]) {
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
    pub fn fill_gaps(&mut self, is_rigid: bool) {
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
