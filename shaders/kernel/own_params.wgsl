// The `params` of a kernel that is not batched: one uniform block of up to 64 KiB.
// The generated code defines DATA_QUADS.

import uniforms;


const IS_BATCH = false;

@group(0) @binding(1) var<uniform> params: Params;

fn find_params(group: u32) {}
