// Counts and numbers the dead in one workgroup, and sizes the dispatch that removes them.

const COUNTERS = 64u;

var<workgroup> dead_in_share: array<u32, COUNTERS>;
var<workgroup> all_dead: atomic<u32>;

@compute @workgroup_size(COUNTERS)
fn main(@builtin(local_invocation_index) counter: u32, @builtin(workgroup_id) group: vec3u) {
    find_params(group.x);
    let chains = particle_count() / params.links;
    let blocks = (chains + 31u) / 32u;
    let share = (blocks + COUNTERS - 1u) / COUNTERS;
    let first = counter * share;
    let end = min(first + share, blocks);

    atomicStore(&all_dead, 0u);
    workgroupBarrier();
    var dead = 0u;
    for (var block = first; block < end; block++) {
        dead += countOneBits(load_deaths(block, MARKED));
    }
    dead_in_share[counter] = dead;
    atomicAdd(&all_dead, dead);
    // The second keeps the first counter from changing what the others have yet to read.
    workgroupBarrier();
    storageBarrier();

    let total = atomicLoad(&all_dead);
    dead = 0u;
    for (var other = 0u; other < counter && first < end && total > 0u; other++) {
        dead += dead_in_share[other];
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
