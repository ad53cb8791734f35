// Gives the nth new particle its id and default values. The defaults come from a table, so a new
// attribute does not change this kernel.

import columns;
import runtime;

fn init_particle(slot: u32, nth: u32) {
    for (var column = 0u; column < params.quad_columns; column++) {
        quads[column * params.capacity + slot] = params.data[params.table + column];
    }
    let word_defaults = params.table + params.quad_columns;
    for (var column = 1u; column < params.word_columns; column++) {
        words[column * params.capacity + slot] = params.data[word_defaults + column / 4u][column % 4u];
    }
    let id = state[own_record() + FIRST_NEWBORN_ID] + nth;
    let first_id = state[state_base + params.whole_record + FIRST_NEWBORN_ID];
    words[slot] = id;
    spawn_index = (id - first_id) / LINKS;
    spawn_total = (state[state_base + params.whole_record + SPAWNED] - first_id) / LINKS;
}
