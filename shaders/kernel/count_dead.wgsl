// Counts and numbers the dead particles in one workgroup, and sizes the dispatch that removes them.

import deaths;
import dispatch_args;

const THREADS = 64u;

var<workgroup> dead_in_chunk: array<u32, THREADS>;
var<workgroup> all_dead: atomic<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) thread: u32, @builtin(workgroup_id) group: vec3u) {
    find_params(group.x);
    enter_place(group.x);
    let chains = particle_count() / params.links;
    let blocks = (chains + 31u) / 32u;
    let chunk = (blocks + THREADS - 1u) / THREADS;
    let first = thread * chunk;
    let end = min(first + chunk, blocks);

    atomicStore(&all_dead, 0u);
    workgroupBarrier();
    var dead = 0u;
    for (var block = first; block < end; block++) {
        dead += countOneBits(load_deaths(block, MARKED));
    }
    dead_in_chunk[thread] = dead;
    atomicAdd(&all_dead, dead);
    // The second barrier stops the first thread from overwriting what the others have yet to read.
    workgroupBarrier();
    storageBarrier();

    let total = atomicLoad(&all_dead);
    dead = 0u;
    for (var other = 0u; other < thread && first < end && total > 0u; other++) {
        dead += dead_in_chunk[other];
    }
    for (var block = first; block < end && total > 0u; block++) {
        let bits = atomicExchange(&atomics[death_word(block, MARKED)], 0u);
        atomicStore(&atomics[death_word(block, COUNTED)], bits);
        atomicStore(&atomics[death_word(block, DEAD_BEFORE)], dead);
        atomicStore(&atomics[death_word(block, DEFERRED)], 0u);
        dead += countOneBits(bits);
    }

    if thread == 0u {
        atomicStore(&atomics[atomics_base + params.deaths], chains);
        set_dispatch_size(MOVERS, select(total, chains, params.ordered != 0u && total > 0u) * params.links, GROUP_SIZE);
        set_particle_count((chains - total) * params.links);
    }
}
