// Allocates slots for new chains. Living particles are packed at the front, so new ones follow
// them.

import dispatch_args;

// Ids start again from 0 past this. It leaves room for the most births that one step can have, so
// the ids of a step, and of a chain, stay consecutive.
const ID_LIMIT = 0xff000000u;

fn restart_ids() {
    let record = own_record();
    let births = state[record + SPAWNED];
    state[record + EARLIER_BIRTHS] += births;
    state[record + EARLIER_BIRTHS + 1u] += u32(state[record + EARLIER_BIRTHS] < births);
    state[record + SPAWNED] = 0u;
}

fn allocate_births(asked: u32) {
    let record = own_record();
    if state[record + SPAWNED] >= ID_LIMIT {
        restart_ids();
    }
    let count = particle_count();
    let wanted = select(0u, asked, state[record + IS_SPAWNING] != 0u);
    let granted = min(wanted, (params.room - count) / LINKS);
    let births = granted * LINKS;
    state[record + FIRST_NEWBORN] = count;
    state[record + FIRST_NEWBORN_ID] = state[record + SPAWNED];
    state[record + SPAWNED] += births;
    state[record + UNPLACED] = wanted - granted;
    state[record + DROPPED] = saturating_add(state[record + DROPPED], min(wanted - granted, MISSING / LINKS) * LINKS);
    set_particle_count(count + births);
    set_dispatch_size(BIRTHS, births, GROUP_SIZE);
}
