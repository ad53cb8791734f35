//! A glTF animation: where its nodes are at a time, and how their meshes are morphed.

use std::sync::Arc;

use ::gltf::animation::util::ReadOutputs;
use ::gltf::animation::{Channel, Interpolation, Property};
use glam::{Mat4, Quat, Vec4};

use super::gltf::{Listed, Scene};
use crate::source::quoted_list;

/// Poses are sampled this many times per second, and interpolated.
const POSE_RATE: f32 = 120.0;
/// A long animation with many nodes is sampled at a lower rate, to stay within this limit.
const MAX_POSES: usize = 500_000;

/// A track's `part` is 0 for the translation, then the rotation and the scale, then the morph weights.
const ROTATION: usize = 1;
const FIRST_WEIGHT: usize = 3;

/// One part of a node over time.
struct Track {
    node: usize,
    part: usize,
    interpolation: Interpolation,
    times: Arc<[f32]>,
    values: Vec<Vec4>,
}

impl Track {
    /// A channel of morph weights has a track for each target.
    fn all(channel: &Channel<'_>, buffers: &[Arc<[u8]>]) -> Result<Vec<Self>, String> {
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
            ReadOutputs::MorphTargetWeights(values) => {
                (FIRST_WEIGHT, values.into_f32().map(Vec4::splat).collect())
            }
        };
        let times: Arc<[f32]> = reader.read_inputs().ok_or_else(broken)?.collect();
        let interpolation = channel.sampler().interpolation();
        let keys = times.len()
            * if interpolation == Interpolation::CubicSpline {
                3
            } else {
                1
            };
        let tracks = if part == FIRST_WEIGHT {
            values.len() / keys.max(1)
        } else {
            1
        };
        if times.is_empty()
            || values.len() != keys * tracks
            || !times.is_sorted()
            || !times.iter().all(|time| time.is_finite())
        {
            return Err(broken());
        }
        let track = |index: usize| Self {
            node: channel.target().node().index(),
            part: part + index,
            interpolation,
            times: times.clone(),
            values: values[index..].iter().step_by(tracks).copied().collect(),
        };
        Ok((0..tracks).map(track).collect())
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

pub struct Animation<'a> {
    pub duration: f32,
    tracks: Vec<Track>,
    nodes: Vec<Listed<'a>>,
    /// Each node's translation, rotation and scale, where no track sets them.
    rest: Vec<[Vec4; 3]>,
}

impl<'a> Animation<'a> {
    /// Without a name it is the first, or one in which nothing moves. Morph weights count only
    /// `with_morphs`.
    pub fn new(scene: &'a Scene, name: Option<&str>, with_morphs: bool) -> Result<Self, String> {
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
        let mut tracks = Vec::new();
        for channel in animation.iter().flat_map(|animation| animation.channels()) {
            match Track::all(&channel, &scene.buffers) {
                Err(_)
                    if !with_morphs
                        && channel.target().property() == Property::MorphTargetWeights => {}
                own => tracks.extend(own?),
            }
        }
        let rest = scene.document.nodes().map(|node| {
            let ([x, y, z], turn, [a, b, c]) = node.transform().decomposed();
            [[x, y, z, 0.0], turn, [a, b, c, 0.0]].map(Vec4::from)
        });
        Ok(Self {
            duration: tracks
                .iter()
                .flat_map(|track| track.times.last())
                .copied()
                .fold(0.0, f32::max),
            tracks,
            nodes: scene.all_nodes()?,
            rest: rest.collect(),
        })
    }

    /// The times at which the poses of so many nodes are sampled. There are at least two.
    pub fn sample_times(&self, nodes: usize) -> Vec<f32> {
        let steps = ((self.duration * POSE_RATE - 1e-3).ceil() as usize)
            .clamp(1, (MAX_POSES / nodes.max(1)).max(1));
        (0..=steps)
            .map(|step| self.duration * step as f32 / steps as f32)
            .collect()
    }

    /// Each node's transform to the world, by its index in the file.
    pub fn world_at(&self, time: f32) -> Vec<Mat4> {
        let mut local = self.rest.clone();
        for track in self.tracks.iter().filter(|track| track.part < FIRST_WEIGHT) {
            local[track.node][track.part] = track.at(time);
        }
        let mut world = vec![Mat4::IDENTITY; local.len()];
        for (node, parent) in &self.nodes {
            let [position, turn, scale] = local[node.index()];
            let own = Mat4::from_scale_rotation_translation(
                scale.truncate(),
                Quat::from_vec4(turn.normalize_or(Vec4::W)),
                position.truncate(),
            );
            world[node.index()] =
                parent.map_or(own, |parent| world[self.nodes[parent].0.index()] * own);
        }
        world
    }

    /// `None` if that morph target is not animated.
    pub fn weight_at(&self, node: usize, target: usize, time: f32) -> Option<f32> {
        let track = self
            .tracks
            .iter()
            .rfind(|track| (track.node, track.part) == (node, FIRST_WEIGHT + target))?;
        Some(track.at(time).x)
    }
}
