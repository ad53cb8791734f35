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
/// `shaders/kernel/bindings.wgsl`.
pub mod record {
    pub const COUNT: u32 = 0;
    pub const SPAWNED: u32 = 3;
    pub const DROPPED: u32 = 4;
    pub const SPAWN_COUNT: u32 = 6;
    pub const LOOP_AGE: u32 = 7;
    pub const LOOP_INDEX: u32 = 8;
    pub const LOOP_SHARE: u32 = 9;
    pub const EARLIER_BIRTHS: u32 = 14;
    pub const HEADER_WORDS: u32 = 16;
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
    pub compaction: u32,
    pub whole_record: u32,
    pub padding: u32,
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
    pub padding: [u32; 2],
}
