// Clears the place of an instance that starts, or that was killed. Totals such as the count of
// dropped particles stay. The table holds where pairs of an offset and its initial word are in
// `assets`, and their number.

import bindings;

const THREADS = 64u;

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) thread: u32, @builtin(workgroup_id) group: vec3u) {
    enter_place(summary_word(RESET_LIST + group.x));
    let pairs = params.data[params.table];
    for (var index = thread; index < pairs.y; index += THREADS) {
        state[state_base + assets[pairs.x + 2u * index]] = assets[pairs.x + 2u * index + 1u];
    }
    for (var word = thread; word < params.data[0].w; word += THREADS) {
        atomicStore(&atomics[atomics_base + word], 0u);
    }
    if thread == 0u {
        state[state_base + INSTANCE_FLAGS] &= ~NEEDS_RESET;
    }
}
