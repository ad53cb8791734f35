// Runs `emitter_update`, then finds room for the particles that it asked for.

@compute @workgroup_size(1)
fn main() {
    if halted() {
        launch(BIRTHS, 0u, 1u);
        launch(PARTICLES, 0u, 1u);
        launch(CHAINS, 0u, 1u);
        return;
    }
    let record = params.record;
    // In the first step, what `emitter_spawn` asked for still counts.
    if state[record + STEPS] > 0u {
        state[record + SPAWN_COUNT] = 0u;
    }
    run();
    state[record + STEPS] = saturating_add(state[record + STEPS], 1u);

    // The living are packed at the front, so the newborn simply follow them.
    let count = particle_count();
    let wanted = select(0u, state[record + SPAWN_COUNT], frame.step < params.stop_step);
    let granted = min(wanted, (params.capacity - count) / LINKS);
    let births = granted * LINKS;
    state[record + FIRST_NEWBORN] = count;
    state[record + FIRST_NEWBORN_ID] = state[record + SPAWNED];
    state[record + SPAWNED] += births;
    state[record + DROPPED] = saturating_add(state[record + DROPPED], min(wanted - granted, MISSING / LINKS) * LINKS);
    set_particle_count(count + births);
    launch(BIRTHS, births, GROUP_SIZE);
}

fn saturating_add(a: u32, b: u32) -> u32 {
    return a + min(b, ~a);
}
