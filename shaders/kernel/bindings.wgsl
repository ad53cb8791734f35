// The bindings of every kernel. `params` comes from own_params.wgsl or batch_params.wgsl, and the
// generated code binds `frame`. In an effect, offsets count from the bases in instances.wgsl.

import instance_layout;
import record;
import saturating;
import uniforms;
import work_lists;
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

const GROUP_SIZE = 256u;
// Chains are few and expensive, so small workgroups spread them over more of the GPU.
const CHAIN_GROUP_SIZE = 16u;
const MISSING = 0xffffffffu;


