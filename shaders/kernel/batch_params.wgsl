// The `params` of a batch. Each workgroup runs a different emitter's kernel, with a 256-byte block.

import uniforms;

const IS_BATCH = true;
const DATA_QUADS = 11;

@group(0) @binding(1) var<uniform> all_params: array<Params, BATCH_SIZE>;
var<private> params: Params;

fn find_params(group: u32) {
    params = all_params[group];
}
