//! A compiled effect, and the requests that start and change its instances.

use std::path::PathBuf;

use glam::{EulerRot, Quat, Vec3};

use super::emitter::BufferKind;
use super::ids::KernelId;
use super::layout::Record;
use super::shared_layouts::{effect_counters, instance_record, request_flags};
use crate::module::Type;
use crate::scene::EffectId;
use crate::source::Span;

/// Each instance has a *place*: a block in each shared buffer, and a range of slots in each of the
/// effect's emitters. Offsets in those emitters count from the start of a block.
#[derive(Clone, Debug)]
pub struct Effect {
    /// One within another is shown as `hit/sparks`.
    pub name: String,
    pub scene: PathBuf,
    pub written_at: Span,
    pub parent: Option<EffectId>,
    /// The most instances in each instance of its parent, and in all of them together.
    pub capacity: u32,
    pub places: u32,
    /// By `BufferKind`.
    pub blocks: [Block; 3],
    /// In the state buffer: its summary, and in its parent's block its counters.
    pub summary: u32,
    /// Whether events start instances of it.
    pub has_handlers: bool,
    /// The words of its listed instances.
    pub entries: Vec<u32>,
    pub counters: std::ops::Range<u32>,
    /// In the shared buffer, if the CPU can make requests.
    pub requests: Option<u32>,
    pub user: InstanceValues,
    pub system: Record,
    /// The kernels to run after a reload or a restart.
    pub refresh_kernels: Vec<KernelId>,
}

/// Where the first place's block starts, and the size of each.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Block {
    pub start: u32,
    pub words: u32,
}

impl Effect {
    pub fn base(&self, buffer: BufferKind, place: u32) -> u32 {
        let block = self.blocks[buffer as usize];
        block.start + place * block.words
    }

    /// The part of its counters that says which of the scene's `instances` have started.
    pub fn started_entries(&self) -> std::ops::Range<u32> {
        self.counters.start + effect_counters::WORDS + self.capacity..self.counters.end
    }

    /// The bits of a fault's word that are left for the particle's id.
    pub fn id_bits(places: u32) -> u32 {
        32 - places.next_power_of_two().ilog2().max(1)
    }
}

/// The user values that each instance has of its own.
#[derive(Clone, Debug, Default, Hash)]
pub struct InstanceValues {
    /// Each with its offset in the block. A flag there says whether the instance sets it, and its
    /// words follow.
    pub values: Vec<(String, Type, u32)>,
    pub words: u32,
}

impl InstanceValues {
    pub fn new(values: impl Iterator<Item = (String, Type)>) -> Self {
        let mut new = Self::default();
        for (name, ty) in values {
            let offset = instance_record::USER
                + super::layout::allocate(&mut new.words, 1 + ty.words() as u32);
            new.values.push((name, ty, offset));
        }
        new
    }

    pub fn find(&self, name: &str) -> Option<(&Type, u32)> {
        let (_, ty, offset) = self.values.iter().find(|(known, ..)| known == name)?;
        Some((ty, *offset))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.values.iter().map(|(name, ..)| name.as_str())
    }
}

/// As in `shaders/common/transforms.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    pub position: Vec3,
    pub scale: f32,
    pub orientation: Quat,
}

impl Default for Transform {
    fn default() -> Self {
        Self::from_degrees(Vec3::ZERO, Vec3::ZERO, 1.0)
    }
}

impl Transform {
    pub const WORDS: u32 = 8;
    pub const IDENTITY: Self = Self {
        position: Vec3::ZERO,
        scale: 1.0,
        orientation: Quat::IDENTITY,
    };

    /// `rotation` is about x, then y, then z.
    pub fn from_degrees(position: Vec3, rotation: Vec3, scale: f32) -> Self {
        let [x, y, z] = rotation.to_array().map(f32::to_radians);
        Self {
            position,
            scale,
            orientation: Quat::from_euler(EulerRot::XYZEx, x, y, z),
        }
    }

    pub fn from_words(words: &[u32]) -> Self {
        let numbers: &[f32] = bytemuck::cast_slice(words);
        Self {
            position: Vec3::from_slice(numbers),
            scale: numbers[3],
            orientation: Quat::from_slice(&numbers[4..]),
        }
    }

    pub fn words(self) -> Vec<u32> {
        let quads = [
            self.position.extend(self.scale).to_array(),
            self.orientation.to_array(),
        ];
        bytemuck::cast_slice(&quads).into()
    }

    pub fn is_finite(self) -> bool {
        self.position.is_finite() && self.scale.is_finite() && self.orientation.is_finite()
    }

    pub fn apply(self, point: Vec3) -> Vec3 {
        self.position + self.orientation * (point * self.scale)
    }
}

/// What an instance should be like. Values go by name, so it stays valid across a reload.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct InstanceSettings {
    pub transform: Transform,
    pub seed: Option<u64>,
    pub user: std::collections::BTreeMap<String, Vec<u32>>,
    /// Whether the change of its transform is a jump, and so no motion.
    pub jumps: bool,
    pub is_stopped: bool,
    pub is_killed: bool,
}

impl InstanceSettings {
    /// As `shaders/instances/requests.wgsl` reads it. A value that no longer fits the scene is left out.
    pub fn words(&self, key: u32, values: &InstanceValues) -> Vec<u32> {
        use request_flags::{HAS_SEED, JUMPS, KILLS, STOPS};
        let flags = [
            (self.seed.is_some(), HAS_SEED),
            (self.is_stopped, STOPS),
            (self.is_killed, KILLS),
            (self.jumps, JUMPS),
        ];
        let flags = flags
            .iter()
            .filter(|(holds, _)| *holds)
            .map(|(_, flag)| flag)
            .sum();
        let mut words = vec![
            flags,
            key,
            self.seed.map_or(0, |seed| stream_seed(seed, "")),
        ];
        words.extend(self.transform.words());
        for (name, ty, _) in &values.values {
            let own = self.user.get(name).filter(|own| own.len() == ty.words());
            words.push(own.is_some().into());
            words.extend(own.cloned().unwrap_or_else(|| vec![0; ty.words()]));
        }
        words
    }
}

/// The seed of a named stream of random numbers. It is FNV-1a, since it must be the same in every
/// release.
pub fn stream_seed(scene_seed: u64, stream: &str) -> u32 {
    let bytes = scene_seed.to_le_bytes().into_iter().chain(stream.bytes());
    bytes.fold(0x811c_9dc5, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    })
}
