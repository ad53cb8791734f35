//! An animated surface, laid out for `shaders/data/skin.wgsl`.

use std::collections::HashMap;

use glam::{BVec3, Mat3, Mat4, Vec3};

use super::Mesh;
use super::animation::Animation;
use super::gltf::Scene;

/// The words before the table of corners, and where the bounds are among them.
const HEADER_WORDS: usize = 11;
const BOUNDS: usize = 5;
/// A joint's matrix is stored without its last row.
const JOINT_WORDS: usize = 12;
/// As many as one buffer holds.
const MAX_WORDS: usize = 32 << 20;

/// What moves a mesh's vertices. A vertex of a rigid node has that node as its one joint.
#[derive(Default)]
pub struct Binding {
    /// Each is a node, and the transform from the mesh into that node's space.
    pub joints: Vec<(usize, Mat4)>,
    /// Each is a node, the index of a target of its mesh, and the weight without an animation.
    pub morphs: Vec<(usize, usize, f32)>,
    pub vertices: Vec<BoundVertex>,
}

/// A vertex as the file has it.
pub struct BoundVertex {
    pub position: Vec3,
    /// Zero if the file gives none.
    pub normal: Vec3,
    /// Joints, with weights that sum to 1.
    pub influences: Vec<(usize, f32)>,
    /// Morphs, with what they add to the position and the normal.
    pub offsets: Vec<(usize, [Vec3; 2])>,
}

/// The offset of each corner's vertex, for the corners of `Mesh::corners`.
pub fn corner_table(words: &[u32]) -> &[u32] {
    &words[HEADER_WORDS..]
}

/// The corners of a box around all poses.
pub fn bounds(words: &[u32]) -> [Vec3; 2] {
    bytemuck::pod_read_unaligned(bytemuck::cast_slice(&words[BOUNDS..HEADER_WORDS]))
}

fn bits(vectors: &[Vec3]) -> &[u32] {
    bytemuck::cast_slice(vectors)
}

pub(super) fn words(scene: &Scene, name: Option<&str>, loops: bool) -> Result<Vec<u32>, String> {
    let (animation, mut binding) = (Animation::new(scene, name, true)?, Binding::default());
    let mesh = Mesh::new(0, scene.faces(Some(&mut binding))?)?;
    let times =
        animation.sample_times(binding.joints.len() + binding.morphs.len().div_ceil(JOINT_WORDS));
    let poses = Vec::from_iter(times.iter().map(|time| binding.pose(&animation, *time)));
    let (corners, rest) = (mesh.corners(), scene.world_transforms()?);
    let mut words = vec![0; HEADER_WORDS + corners.len()];
    let mut known = HashMap::new();
    for (at, (corner, vertex)) in corners.iter().zip(mesh.faces.as_flattened()).enumerate() {
        let smoothed = [corner[3], corner[4], corner[5]];
        words[HEADER_WORDS + at] = *known.entry((vertex.source, smoothed)).or_insert_with(|| {
            let start = words.len() as u32;
            binding.add_record(vertex.source, bytemuck::cast(smoothed), &rest, &mut words);
            start
        });
        if words.len() > MAX_WORDS {
            return Err("its skin and morph targets are over the limit of 128 MiB".into());
        }
    }
    let pose_words = JOINT_WORDS * binding.joints.len() + binding.morphs.len();
    let header = [
        times.len() as u32 - 1,
        animation.duration.to_bits(),
        loops.into(),
        pose_words as u32,
        words.len() as u32,
    ];
    words[..HEADER_WORDS].copy_from_slice(&[&header, bits(&binding.bounds(&poses))].concat());
    let first_pose = words.len();
    for (joints, weights) in poses {
        for joint in joints {
            words.extend(bits(
                &[0, 1, 2, 3].map(|column| joint.col(column).truncate()),
            ));
        }
        words.extend(weights.into_iter().map(f32::to_bits));
    }
    let is_finite = words[first_pose..]
        .iter()
        .all(|word| f32::from_bits(*word).is_finite());
    is_finite
        .then_some(words)
        .ok_or_else(|| "its animation has a value that is not finite".into())
}

/// The joints' matrices and the morphs' weights.
type Pose = (Vec<Mat4>, Vec<f32>);

impl Binding {
    fn pose(&self, animation: &Animation<'_>, time: f32) -> Pose {
        let world = animation.world_at(time);
        let weight = |&(node, target, rest): &(usize, usize, f32)| {
            animation.weight_at(node, target, time).unwrap_or(rest)
        };
        (
            self.joints
                .iter()
                .map(|(node, into)| world[*node] * *into)
                .collect(),
            self.morphs.iter().map(weight).collect(),
        )
    }

    /// `smoothed` is the vertex's normal in the `rest` pose of the nodes.
    fn add_record(&self, vertex: u32, smoothed: Vec3, rest: &[Mat4], words: &mut Vec<u32>) {
        let BoundVertex {
            position,
            normal,
            influences,
            offsets,
        } = &self.vertices[vertex as usize];
        let unposed = || {
            let weighted = |&(joint, weight): &(usize, f32)| {
                rest[self.joints[joint].0] * self.joints[joint].1 * weight
            };
            Mat3::from_mat4(influences.iter().map(weighted).sum()).transpose() * smoothed
        };
        words.extend(bits(&[
            *position,
            if *normal == Vec3::ZERO {
                unposed()
            } else {
                *normal
            },
        ]));
        words.extend([influences.len() as u32, offsets.len() as u32]);
        for (joint, weight) in influences {
            words.extend([(JOINT_WORDS * joint) as u32, weight.to_bits()]);
        }
        for (morph, offset) in offsets {
            words.push((JOINT_WORDS * self.joints.len() + morph) as u32);
            words.extend(bits(offset));
        }
    }

    /// A posed vertex is a weighted mean of points, each in the box that one joint carries along.
    fn bounds(&self, poses: &[Pose]) -> [Vec3; 2] {
        const EMPTY: [Vec3; 2] = [Vec3::MAX, Vec3::MIN];
        let grown = |[low, high]: [Vec3; 2], point: Vec3| [low.min(point), high.max(point)];
        let heaviest = |morph: usize| {
            poses
                .iter()
                .map(|(_, weights)| weights[morph].abs())
                .fold(0.0, f32::max)
        };
        let heaviest = Vec::from_iter((0..self.morphs.len()).map(heaviest));
        let mut boxes = vec![EMPTY; self.joints.len()];
        for vertex in &self.vertices {
            let reach: Vec3 = vertex
                .offsets
                .iter()
                .map(|(morph, [offset, _])| offset.abs() * heaviest[*morph])
                .sum();
            for (joint, _) in &vertex.influences {
                boxes[*joint] = [vertex.position - reach, vertex.position + reach]
                    .into_iter()
                    .fold(boxes[*joint], grown);
            }
        }
        let carried = poses
            .iter()
            .flat_map(|(joints, _)| joints.iter().zip(&boxes))
            .filter(|(_, own)| **own != EMPTY);
        let corners = carried.flat_map(|(joint, [low, high])| {
            (0..8).map(|corner| {
                joint.transform_point3(Vec3::select(
                    BVec3::from([1, 2, 4].map(|bit| corner & bit != 0)),
                    *high,
                    *low,
                ))
            })
        });
        corners.fold(EMPTY, grown)
    }
}
