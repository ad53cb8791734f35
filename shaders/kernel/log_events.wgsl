// Appends a step's events to the log that a host reads back. The CPU sorts them, so their order may
// vary here. An entry is the emitter, the channel's counter, the step and the instance's key; and then
// the payload.
//
// The table holds the log's offsets in `atomics` and in `shared_data`, the emitter and an entry's
// words; the offsets of the channel's counter and queue; and each attribute's offset and size.

import bindings;
import instance_layout;

const THREADS = 64u;
const LOG_WORDS = 0x20000u;

// In `atomics`: the words that were asked for and that were written, and the events that did not fit.
const ASKED = 0u;
const WRITTEN = 1u;
const LOST = 2u;

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) thread: u32, @builtin(workgroup_id) group: vec3u) {
    enter_place(group.x);
    let log = params.data[params.table];
    let channel = params.data[params.table + 1u];
    let raised = state[state_base + channel.x];
    let own = (raised + THREADS - 1u - thread) / THREADS;
    if own == 0u {
        return;
    }
    var at = min(atomicAdd(&atomics[log.x + ASKED], min(own, LOG_WORDS / log.w) * log.w), LOG_WORDS);
    let fitting = min(own, (LOG_WORDS - at) / log.w);
    atomicAdd(&atomics[log.x + LOST], own - fitting);
    atomicMax(&atomics[log.x + WRITTEN], select(0u, at + fitting * log.w, fitting > 0u));
    at += log.y;
    for (var nth = 0u; nth < fitting; nth++) {
        let slot = shared_data[shared_base + channel.y + thread * (raised / THREADS) + min(thread, raised % THREADS) + nth];
        shared_data[at] = log.z;
        shared_data[at + 1u] = channel.x;
        shared_data[at + 2u] = scene_step() + 1u;
        shared_data[at + 3u] = select(0u, state[state_base + INSTANCE_KEY], INSTANCED);
        at += 4u;
        for (var index = 2u; index < params.table_length / 4u; index++) {
            let column = params.data[params.table + index];
            for (var word = 0u; word < column.y; word++) {
                shared_data[at] = shared_data[shared_base + column.x + slot * column.y + word];
                at++;
            }
        }
    }
}
