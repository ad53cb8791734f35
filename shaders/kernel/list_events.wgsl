// Turns an event's bits into a queue of slots in order of id, and clears the bits. The table holds
// the offsets of the bits, the queue, the counter and the payloads' second half.

import dispatch_args;
import faults;
import raise;

const THREADS = 128u;

var<workgroup> chunk_sums: array<u32, THREADS>;

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) thread: u32, @builtin(workgroup_id) group: vec3u) {
    enter_place(group.x);
    let channel = params.data[params.table] + vec4u(atomics_base, shared_base, state_base, 0u);
    let blocks = select((particle_count() + 31u) / 32u, 0u, halted());
    let chunk = max((blocks + THREADS - 1u) / THREADS, 4u);
    let first = thread * chunk;
    let end = min(first + chunk, blocks);
    var count = 0u;
    for (var block = first; block < end; block++) {
        count += countOneBits(atomicLoad(&atomics[channel.x + block]));
    }
    chunk_sums[thread] = count;
    workgroupBarrier();
    var place = 0u;
    for (var earlier = 0u; earlier < thread && first < end; earlier++) {
        place += chunk_sums[earlier];
    }
    for (var block = first; block < end; block++) {
        for (var bits = atomicExchange(&atomics[channel.x + block], 0u); bits != 0u; bits &= bits - 1u) {
            shared_data[channel.y + place] = payload_slot(block * 32u + firstTrailingBit(bits), channel.w, 0u);
            place++;
        }
    }
    if thread == (max(blocks, 1u) - 1u) / chunk {
        state[channel.z] = place;
        state[channel.z + 1u] = saturating_add(state[channel.z + 1u], place);
    }
}
