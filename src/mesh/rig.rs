//! A mesh file as data for modules: its surface, and the poses of its nodes over time.

use std::path::Path;
use std::sync::Arc;

use ::gltf::animation::util::ReadOutputs;
use ::gltf::animation::{Channel, Interpolation};
use glam::{Mat4, Quat, Vec4};

use super::{Mesh, gltf, obj};
use crate::source::{Vfs, quoted_list};

/// Poses are sampled this many times per second, and interpolated.
const POSE_RATE: f32 = 120.0;
/// A long animation with many nodes is sampled at a lower rate, to stay within this limit.
const MAX_POSES: usize = 500_000;

type Starts = Vec<(String, u32)>;

pub struct Rig {
    bytes: Arc<[u8]>,
    scene: Option<gltf::Scene>,
}

/// A node's translation, rotation or scale over time.
struct AnimationChannel {
    node: usize,
    part: usize,
    interpolation: Interpolation,
    times: Vec<f32>,
    values: Vec<Vec4>,
}

const ROTATION: usize = 1;

impl AnimationChannel {
    fn new(channel: &Channel<'_>, buffers: &[Arc<[u8]>]) -> Result<Option<Self>, String> {
        let broken = || {
            format!(
                "channel {} of its animation is cut short, or out of order",
                channel.index()
            )
        };
        let reader = channel.reader(|buffer| buffers.get(buffer.index()).map(|bytes| &bytes[..]));
        let widened = |[x, y, z]: [f32; 3]| Vec4::new(x, y, z, 0.0);
        let (part, values): (usize, Vec<Vec4>) = match reader.read_outputs().ok_or_else(broken)? {
            ReadOutputs::Translations(values) => (0, values.map(widened).collect()),
            ReadOutputs::Rotations(values) => {
                (ROTATION, values.into_f32().map(Vec4::from).collect())
            }
            ReadOutputs::Scales(values) => (2, values.map(widened).collect()),
            ReadOutputs::MorphTargetWeights(_) => return Ok(None),
        };
        let (times, interpolation): (Vec<f32>, _) = (
            reader.read_inputs().ok_or_else(broken)?.collect(),
            channel.sampler().interpolation(),
        );
        let per_key = if interpolation == Interpolation::CubicSpline {
            3
        } else {
            1
        };
        if times.is_empty()
            || values.len() != per_key * times.len()
            || !times.is_sorted()
            || !times.iter().all(|time| time.is_finite())
        {
            return Err(broken());
        }
        Ok(Some(Self {
            node: channel.target().node().index(),
            part,
            interpolation,
            times,
            values,
        }))
    }

    fn at(&self, time: f32) -> Vec4 {
        let key = self
            .times
            .partition_point(|key| *key <= time)
            .saturating_sub(1);
        let next = (key + 1).min(self.times.len() - 1);
        let span = self.times[next] - self.times[key];
        let t = if span > 0.0 {
            ((time - self.times[key]) / span).clamp(0.0, 1.0)
        } else {
            0.0
        };
        let turn = |key: usize| Quat::from_vec4(self.values[key].normalize_or(Vec4::W));
        match self.interpolation {
            Interpolation::Step => self.values[key],
            Interpolation::Linear if self.part == ROTATION => turn(key).slerp(turn(next), t).into(),
            Interpolation::Linear => self.values[key].lerp(self.values[next], t),
            // Each key is an in-tangent, a value and an out-tangent.
            Interpolation::CubicSpline => {
                let [start, leaving, arriving, end] =
                    [3 * key + 1, 3 * key + 2, 3 * next, 3 * next + 1].map(|at| self.values[at]);
                start.lerp(end, t * t * (3.0 - 2.0 * t))
                    + span * t * (1.0 - t) * (leaving * (1.0 - t) - arriving * t)
            }
        }
    }
}

impl Rig {
    /// The error is a sentence that names the file.
    pub fn open(path: &Path, vfs: &Vfs) -> Result<Self, String> {
        let bytes = vfs.bytes(path)?;
        let named = |why: String| format!("cannot use {}: {why}", path.display());
        let scene = match path
            .extension()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase()
            .as_str()
        {
            "obj" => None,
            "gltf" | "glb" => Some(gltf::open(&bytes, path, vfs).map_err(named)?),
            _ => return Err(named("a mesh is an .obj, .gltf or .glb file".into())),
        };
        Ok(Self { bytes, scene })
    }

    pub fn animation_names(&self) -> impl Iterator<Item = &str> + Clone {
        let animations = self
            .scene
            .iter()
            .flat_map(|scene| scene.document.animations());
        animations.filter_map(|animation| animation.name())
    }

    /// The bytes of every file that it was read from.
    pub fn buffers(&self) -> Vec<&[u8]> {
        [&self.bytes]
            .into_iter()
            .chain(self.scene.iter().flat_map(|scene| &scene.buffers))
            .map(|bytes| &bytes[..])
            .collect()
    }

    pub(super) fn faces(&self) -> Result<Vec<super::Face>, String> {
        self.scene
            .as_ref()
            .map_or_else(|| obj::faces(&self.bytes), gltf::Scene::faces)
    }

    /// As `shaders/data/mesh.wgsl` reads it, and where each node's poses start.
    pub fn words(
        &self,
        animation: Option<&str>,
        loops: bool,
    ) -> Result<(Vec<u32>, Starts), String> {
        let faces = self.faces()?;
        // A skeleton without triangles is also valid.
        let mut words = if faces.is_empty() && self.scene.is_some() {
            vec![0]
        } else {
            Mesh::new(0, faces)?.surface().to_vec()
        };
        let nodes = self
            .scene
            .as_ref()
            .map(|scene| gltf::catching_panics(|| add_poses(scene, animation, loops, &mut words)));
        Ok((words, nodes.transpose()?.unwrap_or_default()))
    }
}

fn add_poses(
    scene: &gltf::Scene,
    name: Option<&str>,
    loops: bool,
    words: &mut Vec<u32>,
) -> Result<Starts, String> {
    let animations = || scene.document.animations();
    let animation = animations().find(|animation| name.is_none() || animation.name() == name);
    if let (Some(name), None) = (name, &animation) {
        let names = || animations().filter_map(|animation| animation.name());
        let known = match names().next() {
            Some(_) => format!("only {}", quoted_list(names())),
            None => "nor any other with a name".into(),
        };
        return Err(format!("it has no animation `{name}`, {known}"));
    }
    let channels = animation
        .iter()
        .flat_map(|animation| animation.channels())
        .map(|channel| AnimationChannel::new(&channel, &scene.buffers));
    let channels: Vec<AnimationChannel> = channels
        .filter_map(Result::transpose)
        .collect::<Result<_, _>>()?;
    let duration = channels
        .iter()
        .flat_map(|channel| channel.times.last())
        .copied()
        .fold(0.0, f32::max);
    let nodes = scene.nodes()?;
    let steps = ((duration * POSE_RATE - 1e-3).ceil() as usize)
        .clamp(1, (MAX_POSES / nodes.len().max(1)).max(1));
    let rest = scene
        .document
        .nodes()
        .map(|node| node.transform().decomposed());
    let mut local: Vec<[Vec4; 3]> = rest
        .map(|([x, y, z], turn, [a, b, c])| [[x, y, z, 0.0], turn, [a, b, c, 0.0]].map(Vec4::from))
        .collect();
    let mut poses = vec![vec![steps as u32, duration.to_bits(), loops.into()]; nodes.len()];
    for step in 0..=steps {
        channels.iter().for_each(|channel| {
            local[channel.node][channel.part] = channel.at(duration * step as f32 / steps as f32)
        });
        let mut world: Vec<Mat4> = Vec::new();
        for ((node, parent), poses) in nodes.iter().zip(&mut poses) {
            let [position, turn, scale] = local[node.index()];
            let own = Mat4::from_scale_rotation_translation(
                scale.truncate(),
                Quat::from_vec4(turn.normalize_or(Vec4::W)),
                position.truncate(),
            );
            let placed = parent.map_or(own, |parent| world[parent] * own);
            let (scale, turn, position) = world.push_mut(placed).to_scale_rotation_translation();
            let turn = Vec4::from(turn).normalize_or(Vec4::W);
            poses.extend(
                [
                    &position.to_array()[..],
                    &turn.to_array(),
                    &scale.to_array(),
                ]
                .concat()
                .into_iter()
                .map(f32::to_bits),
            );
        }
    }
    let place = |((node, _), poses): (&(::gltf::Node<'_>, _), Vec<u32>)| {
        let start = words.len() as u32;
        words.extend(poses);
        (
            node.name()
                .map_or_else(|| format!("node_{}", node.index()), String::from),
            start,
        )
    };
    Ok(nodes.iter().zip(poses).map(place).collect())
}
