// Counts and numbers the dead in one workgroup, and sizes the dispatch that removes them.

const COUNTERS = 64u;

var<workgroup> dead_in_share: array<u32, COUNTERS>;

@compute @workgroup_size(COUNTERS)
fn main(@builtin(local_invocation_index) counter: u32) {
    let chains = particle_count() / params.links;
    let blocks = (chains + 31u) / 32u;
    let share = (blocks + COUNTERS - 1u) / COUNTERS;
    let first = counter * share;
    let end = min(first + share, blocks);

    var dead = 0u;
    for (var block = first; block < end; block++) {
        dead += countOneBits(load_deaths(block, MARKED));
    }
    dead_in_share[counter] = dead;
    // The second keeps the first counter from changing what the others have yet to read.
    workgroupBarrier();
    storageBarrier();

    var total = 0u;
    dead = 0u;
    for (var other = 0u; other < min(COUNTERS, blocks); other++) {
        let found = dead_in_share[other];
        total += found;
        dead += select(0u, found, other < counter);
    }
    for (var block = first; block < end && total > 0u; block++) {
        let bits = atomicExchange(&marks[death_word(block, MARKED)], 0u);
        atomicStore(&marks[death_word(block, COUNTED)], bits);
        atomicStore(&marks[death_word(block, DEAD_BEFORE)], dead);
        atomicStore(&marks[death_word(block, DOOMED)], 0u);
        dead += countOneBits(bits);
    }

    if counter == 0u {
        atomicStore(&marks[params.deaths], chains);
        launch(MOVERS, select(total, chains, params.ordered != 0u && total > 0u) * params.links, GROUP_SIZE);
        set_particle_count((chains - total) * params.links);
    }
}
