// Turns an event's bits into a queue of slots, which are in order of id, and clears the bits.
// The table holds where the bits, the queue and the tally are, and the payloads' second half.

const WORKERS = 128u;

var<workgroup> in_share: array<u32, WORKERS>;

@compute @workgroup_size(WORKERS)
fn main(@builtin(local_invocation_index) worker: u32) {
    let channel = params.data[params.table];
    let blocks = select((particle_count() + 31u) / 32u, 0u, halted());
    let share = max((blocks + WORKERS - 1u) / WORKERS, 4u);
    let first = worker * share;
    let end = min(first + share, blocks);
    var count = 0u;
    for (var block = first; block < end; block++) {
        count += countOneBits(atomicLoad(&marks[channel.x + block]));
    }
    in_share[worker] = count;
    workgroupBarrier();
    var place = 0u;
    for (var earlier = 0u; earlier < worker && first < end; earlier++) {
        place += in_share[earlier];
    }
    for (var block = first; block < end; block++) {
        for (var bits = atomicExchange(&marks[channel.x + block], 0u); bits != 0u; bits &= bits - 1u) {
            seen[channel.y + place] = payload_slot(block * 32u + firstTrailingBit(bits), channel.w, 0u);
            place++;
        }
    }
    if worker == (max(blocks, 1u) - 1u) / share {
        state[channel.z] = place;
        state[channel.z + 1u] = saturating_add(state[channel.z + 1u], place);
    }
}
