// Runs `particle_spawn`. The defaults come from a table, so a new attribute does not change this kernel.

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let slot = state[params.record + FIRST_NEWBORN] + invocation.x;
    if slot >= particle_count() {
        return;
    }
    for (var column = 0u; column < params.quad_columns; column++) {
        quads[column * params.capacity + slot] = params.data[params.table + column];
    }
    let word_defaults = params.table + params.quad_columns;
    for (var column = 1u; column < params.word_columns; column++) {
        words[column * params.capacity + slot] = params.data[word_defaults + column / 4u][column % 4u];
    }
    words[slot] = state[params.record + FIRST_NEWBORN_ID] + invocation.x;
    run(slot);
}
