// Clears the place of an instance that starts, or that was killed. Totals such as the count of
// dropped particles stay. The table holds where pairs of an offset and its initial word are in
// `assets`, and their number.

import bindings;

const THREADS = 64u;

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) thread: u32, @builtin(workgroup_id) group: vec3u) {
    enter_place(summary_word(RESET_LIST + group.x));
    let pairs = params.data[params.table];
    let first = group.y * THREADS + thread;
    let stride = reset_groups() * THREADS;
    for (var index = first; index < pairs.y; index += stride) {
        state[state_base + assets[pairs.x + 2u * index]] = assets[pairs.x + 2u * index + 1u];
    }
    for (var word = first; word < params.data[0].w; word += stride) {
        atomicStore(&atomics[atomics_base + word], 0u);
    }
    if first == 0u {
        state[state_base + INSTANCE_FLAGS] &= ~NEEDS_RESET;
    }
}
