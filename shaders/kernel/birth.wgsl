// Gives the nth newborn its id and its defaults. They come from a table, so a new attribute does not change this kernel.
fn prepare_newborn(slot: u32, nth: u32) {
    for (var column = 0u; column < params.quad_columns; column++) {
        quads[column * params.capacity + slot] = params.data[params.table + column];
    }
    let word_defaults = params.table + params.quad_columns;
    for (var column = 1u; column < params.word_columns; column++) {
        words[column * params.capacity + slot] = params.data[word_defaults + column / 4u][column % 4u];
    }
    words[slot] = state[params.record + FIRST_NEWBORN_ID] + nth;
    spawn_index = nth / LINKS;
    spawn_total = (particle_count() - (slot - nth)) / LINKS;
}
