// What every kernel binds.

// The same for all kernels of a step.
struct Frame {
    step: u32,
    time: f32,
    step_rate: f32,
    mouse_down: u32,
    camera_position: vec3f,
    // The system's place on its timeline, in steps and in seconds, and its loop.
    timeline_step: u32,
    camera_forward: vec3f,
    timeline: f32,
    mouse_origin: vec3f,
    loop_index: u32,
    mouse_direction: vec3f,
    // Whether the system is within its `duration`.
    is_active: u32,
    grab_target: vec3f,
    grabbed_id: u32,
    // The particle that is being inspected and traced, or MISSING.
    selected_id: u32,
    // The plane of the distance slice: a corner, and its two edges.
    survey_corner: vec3f,
    survey_edges: mat2x3f,
}

// A kernel's own numbers. They are data, so that they can change without a compile.
struct Params {
    // Where the emitter's record starts in `state`.
    record: u32,
    capacity: u32,
    links: u32,
    substeps: u32,
    quad_columns: u32,
    word_columns: u32,
    // Where the emitter's part starts in `marks`, and in `launches`.
    deaths: u32,
    launches: u32,
    // The kernel's place in the step's schedule, and how far on it is in each later substep.
    first_pass: u32,
    passes_per_substep: u32,
    emitter_seed: u32,
    // Where the stage's number of iterations is in `state`, if the CPU does not know it.
    iteration_limit: u32,
    // Where a list for the entry point starts in `data`, and how many words it has.
    table: u32,
    table_length: u32,
    // Where the kernel's part starts in `seen`.
    seen: u32,
    // Whether particles must stay in order of id.
    ordered: u32,
    // Where the memory that lasts only for the pass starts in `seen`.
    scratch: u32,
    data: array<vec4u, 4091>,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var<uniform> params: Params;
@group(0) @binding(2) var<uniform> substep: u32;
@group(0) @binding(3) var<uniform> iteration: u32;
// The system's attributes, and a record for each emitter.
@group(0) @binding(4) var<storage, read_write> state: array<u32>;
// The first fault, who dies and who raises an event in this step, and what is being added to grids.
@group(0) @binding(5) var<storage, read_write> marks: array<atomic<u32>>;
// The cells of grids, and copies of the attributes that other particles and handlers read.
@group(0) @binding(6) var<storage, read_write> seen: array<u32>;
// Data from files, and the distance grids of meshes.
@group(0) @binding(8) var<storage> fields: array<u32>;

// An emitter's record. Its attributes follow these words.
const COUNT = 0u;
const FIRST_NEWBORN = 1u;
const FIRST_NEWBORN_ID = 2u;
const SPAWNED = 3u;
const DROPPED = 4u;
const STEPS = 5u;
const SPAWN_COUNT = 6u;
const LOOP_AGE = 7u;
const LOOP_INDEX = 8u;
const LOOP_SHARE = 9u;
const IS_SPAWNING = 10u;

const GROUP_SIZE = 256u;
// Chains are few and each is much work, so small groups spread them over more of the GPU.
const CHAIN_GROUP_SIZE = 16u;
const MISSING = 0xffffffffu;

fn saturating_add(a: u32, b: u32) -> u32 {
    return a + min(b, ~a);
}
