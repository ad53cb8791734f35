//! A compiled scene, as plain data. The compiler makes it without a GPU, and `sim` and `render` run
//! it.

mod colliders;
mod curve;
mod debugging;
mod effect;
mod emitter;
mod flow;
mod grid;
mod ids;
mod kernel;
mod layout;
mod outline;
mod renderer;
mod shared_layouts;
mod timing;
mod value;

use std::sync::Arc;

use index_vec::{IndexSlice, IndexVec};

pub use self::colliders::{Collider, Colliders, MeshGrid};
pub use self::curve::{Curve, Key};
pub use self::debugging::{Debugging, FILTER, TraceSite, is_hidden};
pub use self::effect::{Block, Effect, InstanceSettings, InstanceValues, Transform, stream_seed};
pub use self::emitter::{BufferKind, Channel, Emitter, Fingerprints, PersistentRange, RangeKey};
pub use self::flow::{Flow, FlowNode, Resource};
pub use self::grid::{CellColumn, Grid};
pub use self::ids::{AttributeId, KernelId, ValueId};
pub use self::kernel::{Dispatch, FaultKind, Iterations, Kernel, Needs, Pass, Site, When};
pub use self::layout::{Bundle, Column, Lane, Layout, Record, Variable, allocate};
pub use self::outline::{
    Control, EmitterOutline, InputOutline, ItemOutline, RendererOutline, StackOutline,
};
pub use self::renderer::{DrawnMesh, Renderer, RibbonIds, SharedList, ShownCells, Trail};
pub use self::shared_layouts::{
    BATCH_BLOCK_WORDS, COLLIDER_POSES_WORDS, COLLIDER_WORDS, DEATH_HEADER_WORDS,
    DEPTH_HEADER_WORDS, DEPTH_SIDE, EffectTable, Frame, GROUP_SIZE, Header, INSPECTED_STEPS,
    INSPECTED_WORDS, InstanceParams, LINE_WORDS, LISTS, LOG_COUNTERS, LOG_ENTRY_WORDS, LOG_WORDS,
    MAX_BUFFER_BYTES, MAX_LINES, NeighbourGrid, PARAMS_BYTES, PARTICLE_LIST, REMAINS_LIST,
    REQUEST_COUNT_WORDS, REQUEST_WORDS, SCENE_VALUE_WORDS, SCENE_WORDS, SDF_SLICE_SIDE,
    TABLE_HEADER_WORDS, TRACE_WORDS, bucket_count, effect_counters, fault_record, instance_record,
    radix_sort, record, scan,
};
pub use self::timing::{Loops, Timing, first_step_from};
pub use self::value::{ParamsBlock, RANGE_ENDS, Value, ValueRole};
use crate::module::ShaderLibrary;
use crate::scene::{Camera, EffectId, EmitterId, Overlay, Scenery, Timeline};
use crate::source::SourceFile;

#[derive(Debug)]
pub struct Program {
    pub shaders: Arc<ShaderLibrary>,
    pub file: Arc<SourceFile>,
    pub step_rate: f64,
    pub loops: Loops,
    /// The steps that are taken before step 0.
    pub warmup: u32,
    pub camera: Option<Camera>,
    pub scenery: Scenery,
    /// Whether the overlay colours the particles. Post-processing is then skipped.
    pub is_overlaid: bool,
    pub shows_overdraw: bool,
    /// What can change without a compile: user values, and inputs that are literals.
    pub values: IndexVec<ValueId, Value>,
    pub system: Record,
    /// Changes when the user changes the code of the system's `spawn`.
    pub system_spawn_fingerprint: u64,
    /// The scene's emitters, then those of its effects, and then all extra pages.
    pub emitters: IndexVec<EmitterId, Emitter>,
    pub effects: IndexVec<EffectId, Effect>,
    pub colliders: Colliders,
    /// The data that modules read: its offset in the asset buffer, its hash, and its words.
    pub data: Vec<(u32, u64, Arc<[u32]>)>,
    pub open_tables: Vec<OpenTable>,
    pub kernels: IndexVec<KernelId, Kernel>,
    /// One step.
    pub schedule: Vec<Pass>,
    /// The same step with fewer dispatches.
    pub batched_schedule: Option<Vec<Pass>>,
    /// The sizes of the two buffers that small emitters share.
    pub pool_bytes: [u64; 2],
    pub buffers: BufferWords,
    /// The user values and the stacks as the window shows them.
    pub user_outline: Vec<InputOutline>,
    pub outline: Vec<StackOutline>,
    pub emitter_outlines: IndexVec<EmitterId, EmitterOutline>,
    pub flow: Flow,
    pub overlay: Overlay,
    pub debugging: Debugging,
}

impl Program {
    pub fn emitter_named(&self, name: &str) -> Option<EmitterId> {
        self.emitters.position(|emitter| emitter.name == name)
    }

    pub fn effect_named(&self, name: &str) -> Option<EffectId> {
        self.effects.position(|effect| effect.name == name)
    }

    pub fn renderers(&self) -> impl Iterator<Item = &Renderer> {
        self.emitters.iter().flat_map(|emitter| &emitter.renderers)
    }

    /// The GPU memory of all an effect's places, without the effects within it.
    pub fn effect_bytes(&self, id: EffectId) -> u64 {
        let (effect, emitters) = (
            &self.effects[id],
            self.emitters
                .iter()
                .filter(|emitter| emitter.effect == Some(id)),
        );
        let block_words: u64 = effect
            .blocks
            .iter()
            .map(|block| u64::from(block.words))
            .sum();
        4 * block_words * u64::from(effect.places) + emitters.map(Emitter::gpu_bytes).sum::<u64>()
    }

    /// The emitters of the outermost scene, which are the ones that the window edits.
    pub fn own_emitters(&self) -> &IndexSlice<EmitterId, [Emitter]> {
        IndexSlice::new(&self.emitters.raw[..self.emitter_outlines.len()])
    }

    /// What offsets count from: for each place of an effect, or without one just 0.
    pub fn bases(
        &self,
        effect: Option<EffectId>,
        buffer: BufferKind,
    ) -> impl Iterator<Item = u32> + Clone {
        let effect = effect.map(|effect| &self.effects[effect]);
        (0..effect.map_or(1, |effect| effect.places))
            .map(move |place| effect.map_or(0, |effect| effect.base(buffer, place)))
    }

    /// The offset in the state buffer of an emitter's count of particles, in all instances together.
    pub fn count_word(&self, emitter: EmitterId) -> u32 {
        let emitter = &self.emitters[emitter];
        emitter
            .lists
            .map_or(emitter.record.words.start + record::COUNT, |lists| {
                lists + PARTICLE_LIST
            })
    }

    /// Where the arguments of a kernel's indirect dispatch are, in words. Effects follow the emitters.
    pub fn dispatch_offset(&self, kernel: &Kernel) -> Option<u32> {
        let of_effect = || {
            Some(
                (self.emitters.len() + kernel.effect?.index()) as u32 * Dispatch::WORDS_PER_EMITTER,
            )
        };
        match kernel.dispatch {
            Dispatch::PlaceGroups => of_effect(),
            Dispatch::Places => Some(of_effect()? + 8),
            Dispatch::Resets => Some(of_effect()? + 4),
            dispatch => dispatch.offset(kernel.emitter?),
        }
    }

    /// The emitters without their extra pages.
    pub fn whole_emitters(&self) -> &IndexSlice<EmitterId, [Emitter]> {
        IndexSlice::new(
            &self.emitters.raw[..self
                .emitters
                .raw
                .partition_point(|emitter| emitter.page_of.is_none())],
        )
    }

    /// An emitter, followed by its extra pages.
    pub fn pages(&self, emitter: EmitterId) -> impl Iterator<Item = EmitterId> + Clone {
        let extra = self.emitters.indices().skip(self.whole_emitters().len());
        [emitter]
            .into_iter()
            .chain(extra.filter(move |page| self.emitters[*page].page_of == Some(emitter)))
    }

    pub fn is_paged(&self, emitter: EmitterId) -> bool {
        self.pages(emitter).nth(1).is_some()
    }

    /// The emitter, or the page of it, that matches one of another version of the scene.
    pub fn counterpart(&self, other: &Self, emitter: EmitterId) -> Option<EmitterId> {
        let whole = other.emitters[emitter].page_of.unwrap_or(emitter);
        let page = other.pages(whole).position(|page| page == emitter)?;
        self.pages(self.emitter_named(&other.emitters[whole].name)?)
            .nth(page)
    }

    /// Whether the automatic camera must ask an emitter's renderers where they draw.
    pub fn frames_renderers(&self, emitter: &Emitter) -> bool {
        let mut renderers = emitter
            .renderers
            .iter()
            .filter(|renderer| renderer.cells.is_none())
            .peekable();
        self.camera.is_none()
            && (renderers.peek().is_none() || !renderers.all(Renderer::shows_plain_attributes))
    }

    pub fn is_filtered(&self) -> bool {
        self.emitters
            .iter()
            .any(|emitter| emitter.layout.column(FILTER).is_some())
    }

    /// Every user value and input.
    pub fn inputs(&self) -> impl Iterator<Item = &InputOutline> {
        let stacks = self.outline.iter().flat_map(|stack| {
            stack
                .items
                .iter()
                .flat_map(|item| &item.inputs)
                .chain(&stack.inputs)
        });
        self.user_outline.iter().chain(stacks)
    }

    /// When an emitter is active, given the values as they are now.
    pub fn timing(&self, emitter: EmitterId, values: &IndexSlice<ValueId, [Value]>) -> Timing {
        Timing::new(self.timeline(emitter, values), self.step_rate)
    }

    pub fn timeline(&self, emitter: EmitterId, values: &IndexSlice<ValueId, [Value]>) -> Timeline {
        let Emitter {
            timeline,
            user_times,
            ..
        } = &self.emitters[emitter];
        user_times.iter().fold(*timeline, |timeline, (key, value)| {
            timeline.with_user_value(*key, values[*value].words[0])
        })
    }

    pub fn value_at(&self, path: &str) -> Option<ValueId> {
        self.values.position(|value| value.path == path)
    }
}

/// The sizes of the buffers that all emitters share. `shaders/kernel/bindings.wgsl` says what each
/// holds.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub struct BufferWords {
    pub state: u32,
    pub atomics: u32,
    pub shared: u32,
}

/// A table in the asset buffer that the host program fills.
#[derive(Clone, Debug)]
pub struct OpenTable {
    pub name: String,
    pub start: u32,
    /// Their names and sizes.
    pub columns: Vec<(String, u32)>,
    /// The numbers in a row, and the most rows.
    pub stride: u32,
    pub capacity: u32,
}
