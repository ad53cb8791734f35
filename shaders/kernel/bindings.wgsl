// The bindings of every kernel. `params` comes from own_params.wgsl or batch_params.wgsl.

import uniforms;

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(2) var<uniform> substep: u32;
@group(0) @binding(3) var<uniform> iteration: u32;
// The system's attributes, and a record for each emitter.
@group(0) @binding(4) var<storage, read_write> state: array<u32>;
// The first fault, this step's death and event bits, and the sums being added to grids.
@group(0) @binding(5) var<storage, read_write> atomics: array<atomic<u32>>;
// The cells of grids, and copies of the attributes that other particles and handlers read.
@group(0) @binding(6) var<storage, read_write> shared_data: array<u32>;
// Data from files, and the distance grids of meshes.
@group(0) @binding(8) var<storage> assets: array<u32>;

// Word offsets in an emitter's record. The emitter's attributes follow these words.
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
// The number of chains requested in this step that have no slots yet.
const UNPLACED = 11u;
const LOOP_STEP = 12u;
// The rate that LOOP_STEP was counted at.
const STEP_RATE = 13u;
// Two words, the low one first: the births before the ids last started again from 0.
const EARLIER_BIRTHS = 14u;

const GROUP_SIZE = 256u;
// Chains are few and expensive, so small workgroups spread them over more of the GPU.
const CHAIN_GROUP_SIZE = 16u;
const MISSING = 0xffffffffu;

fn saturating_add(a: u32, b: u32) -> u32 {
    return a + min(b, ~a);
}
