//! The memory layouts and sizes that Rust and the simulation's shaders share. Each names the shader
//! that repeats it.

use glam::{Vec3, Vec4};

use crate::scene::MAX_COLLIDERS;

/// The size of most workgroups, as in `shaders/kernel/bindings.wgsl`.
pub const GROUP_SIZE: u32 = 256;
/// The largest storage binding that every adapter supports.
pub const MAX_BUFFER_BYTES: u64 = 128 << 20;
/// The largest uniform binding that every adapter supports. `shaders/kernel/own_params.wgsl` fills
/// it.
pub const PARAMS_BYTES: u64 = 65536;
/// One kernel's part of a batch's uniform block, as in `shaders/kernel/batch_params.wgsl`.
pub const BATCH_BLOCK_WORDS: usize = 64;
/// The words that start an emitter's part of the atomics buffer, as in
/// `shaders/kernel/deaths.wgsl`.
pub const DEATH_HEADER_WORDS: u32 = 1;
/// The words before a table's rows, as in `shaders/data/table.wgsl`.
pub const TABLE_HEADER_WORDS: u32 = 2;

/// The parts of `Scene` in `shaders/common/poses.wgsl`: its `values`, one `Collider`, and the two
/// poses that start that.
pub const SCENE_VALUE_WORDS: u32 = 256;
pub const COLLIDER_WORDS: u32 = 44;
pub const COLLIDER_POSES_WORDS: u32 = 32;
pub const SCENE_WORDS: u32 = SCENE_VALUE_WORDS + MAX_COLLIDERS as u32 * COLLIDER_WORDS;

/// As in `shaders/kernel/debug_lines.wgsl`.
pub const MAX_LINES: u32 = 65536;
pub const LINE_WORDS: u32 = 8;
/// As in `shaders/kernel/sample_sdf_slice.wgsl`.
pub const SDF_SLICE_SIDE: u32 = 192;
/// The ring of `shaders/kernel/inspect.wgsl`: its rows, and the words in each.
pub const INSPECTED_STEPS: u32 = 128;
pub const INSPECTED_WORDS: u32 = 256;
pub const TRACE_WORDS: u32 = 1 << 18;

/// The words that start an emitter's record in the state buffer, as in
/// `shaders/kernel/record.wgsl`.
pub mod record {
    pub const COUNT: u32 = 0;
    pub const SPAWNED: u32 = 3;
    pub const DROPPED: u32 = 4;
    pub const SPAWN_COUNT: u32 = 6;
    pub const LOOP_AGE: u32 = 7;
    pub const LOOP_INDEX: u32 = 8;
    pub const LOOP_SHARE: u32 = 9;
    pub const EARLIER_BIRTHS: u32 = 14;
    pub const CAN_SPAWN: u32 = 17;
    pub const QUIET_STEPS: u32 = 18;
    pub const REMAINS: u32 = 20;
    pub const HEADER_WORDS: u32 = 22;
}

/// The words that start an instance's block of the state buffer, and those of an effect's summary,
/// as in `shaders/instances/instance_layout.wgsl`.
pub mod instance_record {
    pub const FLAGS: u32 = 0;
    pub const NUMBER: u32 = 1;
    pub const KEY: u32 = 2;
    pub const TRANSFORM: u32 = 15;
    pub const USER: u32 = 31;
    /// A bit of `FLAGS`.
    pub const RUNNING: u32 = 1;
    /// The first word of the summary.
    pub const PLACES_IN_USE: u32 = 0;
    pub const SUMMARY_WORDS: u32 = 2;
}

/// An effect's counters, as in `shaders/instances/effect.wgsl`.
pub mod effect_counters {
    pub const IS_BUSY: u32 = 3;
    /// A value of `IS_BUSY`.
    pub const HAS_STARTS: u32 = 3;
    pub const SPAWNED: u32 = 4;
    pub const DROPPED: u32 = 5;
    pub const WORDS: u32 = 6;
}

/// As in `shaders/instances/requests.wgsl`.
pub mod request_flags {
    pub const HAS_SEED: u32 = 1;
    pub const STOPS: u32 = 2;
    pub const KILLS: u32 = 4;
    pub const JUMPS: u32 = 8;
}

pub const REQUEST_COUNT_WORDS: u32 = 3;
pub const REQUEST_WORDS: u32 = 11;

/// An instanced emitter's lists, as in `shaders/instances/work_lists.wgsl`.
pub const PARTICLE_LIST: u32 = 1;
pub const REMAINS_LIST: u32 = 2;
pub const LISTS: u32 = 3;

/// As in `shaders/kernel/log_events.wgsl`: the log, the counters before it, and what precedes the
/// payload in an entry.
pub const LOG_WORDS: u32 = 0x20000;
pub const LOG_COUNTERS: u32 = 3;
pub const LOG_ENTRY_WORDS: u32 = 4;

/// As in `shaders/kernel/depth_shape.wgsl`. The depths are at most this many on each axis.
pub const DEPTH_HEADER_WORDS: u32 = 40;
pub const DEPTH_SIDE: u32 = 1024;

/// As in `shaders/common/scan.wgsl`.
pub mod scan {
    const THREADS: u32 = 128;
    const ITEMS_PER_THREAD: u32 = 8;
    pub const TILE_WORDS: u32 = THREADS + 2;
    /// What any scan keeps between its dispatches, at most.
    pub const MAX_PARTIAL_WORDS: u32 = THREADS * TILE_WORDS;
    /// A scan over the particles of all instances always takes two dispatches, so that their number is
    /// the same for any capacity.
    pub const LEAST_INSTANCED_TILES: u32 = 2;
    /// For the same reason, a scan within each instance keeps to one workgroup up to so many items.
    pub const MAX_PLACE_ITEMS: u32 = THREADS * THREADS;
    /// And a scan over the instances themselves up to so many. A second dispatch would cost more than it saves.
    pub const MAX_TILE_PLACES: u32 = 4096;

    /// The workgroups that share a segment with up to so many items. Many segments fill a GPU as they are.
    pub fn tiles(items: u32, segments: u32) -> u32 {
        items
            .div_ceil(THREADS * ITEMS_PER_THREAD)
            .clamp(1, (THREADS / segments).max(1))
    }
}

/// As in `shaders/sort/radix_sort.wgsl`.
pub mod radix_sort {
    const DIGITS: u32 = 256;
    const LEAST_PAIRS: u32 = 2048;
    const MAX_GROUPS: u32 = 512;

    /// The workgroups for up to so many pairs.
    pub fn groups(pairs: u32) -> u32 {
        pairs.div_ceil(LEAST_PAIRS).clamp(1, MAX_GROUPS)
    }

    pub fn table_words(pairs: u32) -> u32 {
        groups(pairs) * DIGITS
    }
}

/// As in `shaders/common/hashed_cells.wgsl`.
pub fn bucket_count(particles: u32) -> u32 {
    particles.max(2).next_power_of_two()
}

/// As `Grid` in `shaders/kernel/buckets.wgsl`, with the offset of the count of its entries.
#[derive(Clone, Copy, Debug, Default)]
pub struct NeighbourGrid {
    pub starts: u32,
    pub positions: u32,
    pub cell_size: f32,
    pub ids: u32,
    pub packed: u32,
    pub slots: u32,
    pub published_count: u32,
}

impl NeighbourGrid {
    pub fn words(self) -> [u32; 6] {
        [
            self.starts,
            self.positions,
            self.cell_size.to_bits(),
            self.ids,
            self.packed,
            self.slots,
        ]
    }
}

/// The first words of `params.data` in an effect, as `shaders/instances/instances.wgsl` reads them.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct InstanceParams {
    /// The start and the size of a block, by `BufferKind`.
    pub blocks: [[u32; 2]; 3],
    pub summary: u32,
    pub places: u32,
    pub lists: u32,
    pub id_bits: u32,
    pub padding: [u32; 2],
}

impl InstanceParams {
    pub const WORDS: usize = size_of::<Self>() / 4;

    pub fn write(self, block: &mut [u32]) {
        block[Header::WORDS..][..Self::WORDS].copy_from_slice(bytemuck::cast_slice(&[self]));
    }
}

/// As `own_effect` in `shaders/instances/effect.wgsl` reads it.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct EffectTable {
    pub first_block: u32,
    pub block_words: u32,
    pub capacity: u32,
    pub counters: u32,
    pub entries: u32,
    pub entry_count: u32,
    pub requests: u32,
    pub user_words: u32,
    pub name_seed: u32,
    pub scene_seed: u32,
}

/// The start of the atomics buffer, as in `shaders/kernel/faults.wgsl`.
pub mod fault_record {
    pub const PASS: usize = 0;
    pub const STEP: usize = 1;
    pub const FIRST_SITE: usize = 3;
    pub const MAX_SITES: usize = 4094;
    pub const WORDS: usize = FIRST_SITE + MAX_SITES;
    /// The inverse of the word `PASS` has the iteration or the site in this many low bits, and the
    /// pass above them.
    pub const ITERATION_BITS: u32 = 12;
}

/// The fields of `Params` in `shaders/kernel/uniforms.wgsl` that come before `data`.
#[derive(Clone, Copy, Default, Hash, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Header {
    pub record: u32,
    pub capacity: u32,
    pub links: u32,
    pub substeps: u32,
    pub quad_columns: u32,
    pub word_columns: u32,
    pub deaths: u32,
    pub dispatch_args: u32,
    pub first_pass: u32,
    pub passes_per_substep: u32,
    pub emitter_seed: u32,

    pub iteration_limit: u32,
    pub table: u32,
    pub table_length: u32,
    pub published_count: u32,
    pub ordered: u32,
    pub scratch: u32,
    pub room: u32,
    pub whole_record: u32,
    pub is_instanced: u32,
}

impl Header {
    pub const WORDS: usize = size_of::<Self>() / 4;

    /// The header at the start of a uniform block.
    pub fn of(block: &mut [u32]) -> &mut Self {
        &mut bytemuck::cast_slice_mut(&mut block[..Self::WORDS])[0]
    }
}

/// As in `shaders/kernel/uniforms.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Frame {
    pub step: u32,
    pub time: f32,
    pub step_rate: f32,
    pub mouse_down: u32,
    pub camera_position: Vec3,
    pub timeline_step: u32,
    pub camera_forward: Vec3,
    pub timeline: f32,
    pub mouse_origin: Vec3,
    pub loop_index: u32,
    pub mouse_direction: Vec3,
    pub active_steps: u32,
    pub grab_target: Vec3,
    pub grabbed_id: u32,
    pub selected_id: u32,
    pub wrapped_time: f32,
    pub ticks: u32,
    pub step_ticks: u32,
    pub sdf_slice: [Vec4; 3],
    pub exact_timeline: [u32; 2],
    pub selected_instance: u32,
    pub grabbed_instance: u32,
    pub budget_eye: Vec3,
    pub budget_least: f32,
    pub budget_range: [f32; 2],
    pub padding: [u32; 2],
}
