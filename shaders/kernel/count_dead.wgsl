// A scan over the death bits, 32 at a time. It numbers the dead particles, and sizes the dispatch
// that removes them.

import deaths;
import dispatch_args;

fn scan_count() -> u32 {
    return (particle_count() / params.links + 31u) / 32u;
}

fn weigh(block: u32) -> u32 {
    return countOneBits(load_deaths(block, MARKED));
}

fn place(block: u32, before: u32) -> u32 {
    let bits = atomicExchange(&atomics[death_word(block, MARKED)], 0u);
    atomicStore(&atomics[death_word(block, COUNTED)], bits);
    atomicStore(&atomics[death_word(block, DEAD_BEFORE)], before);
    atomicStore(&atomics[death_word(block, DEFERRED)], 0u);
    return countOneBits(bits);
}

fn finish_scan(dead: u32) {
    let chains = particle_count() / params.links;
    atomicStore(&atomics[atomics_base + params.deaths], chains);
    set_dispatch_size(MOVERS, select(dead, chains, params.ordered != 0u && dead > 0u) * params.links, GROUP_SIZE);
    set_particle_count((chains - dead) * params.links);
}
