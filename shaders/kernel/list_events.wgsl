// A scan over an event's bits, 32 at a time. It turns them into a queue of slots in order of id, and
// clears them. The table holds the offsets of the bits, the queue, the counter and the payloads'
// second half.

import dispatch_args;
import faults;
import raise;

fn channel() -> vec4u {
    return params.data[params.table] + vec4u(atomics_base, shared_base, state_base, 0u);
}

fn scan_count() -> u32 {
    return select((particle_count() + 31u) / 32u, 0u, halted());
}

fn weigh(block: u32) -> u32 {
    return countOneBits(atomicLoad(&atomics[channel().x + block]));
}

fn place(block: u32, before: u32) -> u32 {
    var listed = 0u;
    for (var bits = atomicExchange(&atomics[channel().x + block], 0u); bits != 0u; bits &= bits - 1u) {
        shared_data[channel().y + before + listed] = payload_slot(block * 32u + firstTrailingBit(bits), channel().w, 0u);
        listed++;
    }
    return listed;
}

fn finish_scan(raised: u32) {
    state[channel().z] = raised;
    state[channel().z + 1u] = saturating_add(state[channel().z + 1u], raised);
}
