// Counts and numbers the dead in one workgroup, and sizes the dispatch that removes them.

const COUNTERS = 64u;

var<workgroup> dead_in_share: array<u32, COUNTERS>;

@compute @workgroup_size(COUNTERS)
fn main(@builtin(local_invocation_index) counter: u32) {
    let chains = particle_count() / params.links;
    let blocks = select(0u, (chains + 31u) / 32u, atomicLoad(&marks[params.deaths + ANY_MARKED]) != 0u);
    let share = (blocks + COUNTERS - 1u) / COUNTERS;
    let first = counter * share;
    let end = min(first + share, blocks);

    var dead = 0u;
    for (var block = first; block < end; block++) {
        dead += countOneBits(load_deaths(block, MARKED));
    }
    dead_in_share[counter] = dead;
    // The second keeps the last counter from changing what the others have yet to read.
    workgroupBarrier();
    storageBarrier();

    dead = 0u;
    for (var earlier = 0u; earlier < min(counter, blocks); earlier++) {
        dead += dead_in_share[earlier];
    }
    for (var block = first; block < end; block++) {
        let bits = atomicExchange(&marks[death_word(block, MARKED)], 0u);
        atomicStore(&marks[death_word(block, COUNTED)], bits);
        atomicStore(&marks[death_word(block, DEAD_BEFORE)], dead);
        dead += countOneBits(bits);
    }

    if counter == COUNTERS - 1u {
        atomicStore(&marks[params.deaths + ANY_MARKED], 0u);
        atomicStore(&marks[params.deaths + CHAINS_BEFORE_DEATHS], chains);
        launch(MOVERS, select(dead, chains, params.ordered != 0u && dead > 0u) * params.links, GROUP_SIZE);
        set_particle_count((chains - dead) * params.links);
    }
}
