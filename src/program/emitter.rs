//! A compiled emitter.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::grid::Grid;
use super::ids::{AttributeId, KernelId, ValueId};
use super::layout::{Column, Layout, Record};
use super::renderer::Renderer;
use crate::module::{SHADOWED, Type};
use crate::scene::{ChainShape, EffectId, EmitterId};
use crate::scene::{Timeline, TimelineKey};
use crate::source::Span;

use super::shared_layouts::NeighbourGrid;

#[derive(Clone, Debug)]
pub struct Emitter {
    /// An extra page is shown as `sparks/2`.
    pub name: String,
    pub links: Option<u32>,
    pub chain_shape: ChainShape,
    /// The attributes that say which particles are linked, under their present names.
    pub parent_attribute: Option<String>,
    pub broken_attribute: Option<String>,
    /// For an extra page, the emitter that it belongs to.
    pub page_of: Option<EmitterId>,
    /// The effect that it is instanced in, and the offset of its work lists in the state buffer.
    pub effect: Option<EffectId>,
    pub lists: Option<u32>,
    /// If its particles are local: where its record has the transform to the world.
    pub space: Option<u32>,
    /// A disabled emitter has no passes.
    pub enabled: bool,
    pub timeline: Timeline,
    /// The user values that replace times of `timeline`.
    pub user_times: Vec<(TimelineKey, ValueId)>,
    pub record: Arc<Record>,
    pub layout: Arc<Layout>,
    pub grids: Vec<Grid>,
    /// If anything searches it for neighbours.
    pub neighbours: Option<NeighbourGrid>,
    /// If it shares its buffers with other small emitters: where its quads and its words start, in bytes.
    pub pooled: Option<[u64; 2]>,
    /// Its `from` in the scene, or else its table.
    pub written_at: Span,
    /// Its inputs that are literals.
    pub values: Range<ValueId>,
    /// Its events that something handles, each with the offset of its total in the state buffer.
    pub events: Vec<(String, u32)>,
    pub channels: Vec<Channel>,
    /// Its handlers, each with the offset of the number of events that were over its limit.
    pub handlers: Vec<(String, u32)>,
    /// What it keeps from step to step, besides its record and its columns.
    pub persistent: Vec<PersistentRange>,
    pub renderers: Vec<Renderer>,
    pub can_die: bool,
    /// Whether its particles must stay in order of id, for readers or events.
    pub ordered: bool,
    /// Whether anything gives its particles a `lifetime`.
    pub has_lifetime: bool,
    /// The kernels to run after a reload or a restart: they recount the particles and size the
    /// dispatches.
    pub refresh_kernels: Vec<KernelId>,
    /// The kernel that copies the selected particle for the inspector.
    pub inspect_kernel: KernelId,
    /// Whether a stage has `once`.
    pub has_once_stage: bool,
    pub fingerprints: Fingerprints,
}

/// Hashes of the user's code, which tell a reload what has changed.
#[derive(Clone, Copy, Debug)]
pub struct Fingerprints {
    /// `emitter_spawn` and the stages with `once`.
    pub first_step: u64,
    pub particle_spawn: u64,
    /// Unlike the others, this hash also covers literals.
    pub transform: u64,
}

impl Emitter {
    /// For a scan over all its particles.
    pub fn least_scan_tiles(&self) -> u32 {
        self.effect
            .map_or(1, |_| super::scan::LEAST_INSTANCED_TILES)
    }

    /// In an effect: the column that has each particle's instance.
    pub fn instance_column(&self) -> Option<&Column> {
        let shadowed = self.layout.column(&format!("{SHADOWED}instance"));
        shadowed
            .or(self.layout.column("instance"))
            .filter(|_| self.effect.is_some())
    }

    /// The bytes of its columns, and of what its renderers need to draw them.
    pub fn gpu_bytes(&self) -> u64 {
        let drawing = self
            .renderers
            .iter()
            .map(|renderer| renderer.gpu_bytes(self));
        self.layout.buffer_bytes().into_iter().chain(drawing).sum()
    }

    /// The bytes of each stored attribute of its particles and its grids.
    pub fn memory(&self) -> impl Iterator<Item = (String, u64)> {
        let bytes = |count: u32, words: usize| u64::from(count) * words as u64 * 4;
        let columns = self.layout.stored().map(move |column| {
            (
                column.name.clone(),
                bytes(self.layout.capacity, column.lanes.len()),
            )
        });
        columns.chain(self.grids.iter().flat_map(
            move |Grid {
                      name,
                      shape,
                      columns,
                      ..
                  }| {
                columns
                    .iter()
                    .filter(|column| column.start.is_some())
                    .map(move |column| {
                        (
                            format!("{name}.{}", column.name),
                            bytes(
                                shape.cells(),
                                column.default.len() * if column.sums.is_some() { 3 } else { 1 },
                            ),
                        )
                    })
            },
        ))
    }
}

/// A range of a shared buffer. A reload copies it if the new version has one with the same key that
/// is no smaller.
#[derive(Clone, Debug)]
pub struct PersistentRange {
    pub key: RangeKey,
    pub buffer: BufferKind,
    pub words: Range<u32>,
    /// The pattern that it is filled with at the start. Empty for zeros.
    pub initial: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RangeKey {
    Deaths,
    HandlerCounters(String),

    EventCounters(String),
    EventBits(String),
    Payload {
        event: String,
        half: u32,
        attribute: String,
        ty: Type,
    },
    Cells {
        grid: String,
        attribute: String,
        ty: Type,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BufferKind {
    State,
    Atomics,
    Shared,
}

/// One emitter's events of one name.
#[derive(Clone, Debug, Hash)]
pub struct Channel {
    pub emitter: EmitterId,
    pub event: String,
    /// In the atomics buffer: a bit for each slot.
    pub bits: u32,
    /// In the shared buffer: the slots that raised it, in order.
    pub queue: u32,
    /// In the state buffer: the number of events in this step, and in total.
    pub counter: u32,
    /// In the shared buffer: a copy of each attribute that a handler reads.
    pub payload: BTreeMap<AttributeId, u32>,
    /// If handlers raise the event, payloads are double-buffered and this is the capacity.
    /// Otherwise 0.
    pub second_half: u32,
    /// In the state buffer: the count of dropped events of each handler that takes it.
    pub dropped_counters: Vec<u32>,
}
