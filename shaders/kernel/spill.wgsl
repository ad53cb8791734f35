// Gives a further page of an emitter the births that the pages before it had no room for.

@compute @workgroup_size(1)
fn main() {
    if halted() {
        launch(BIRTHS, 0u, 1u);
        launch(CHAINS, 0u, 1u);
        launch(PARTICLES, 0u, 1u);
        return;
    }
    let whole = params.whole_record;
    let count = particle_count();
    let granted = min(state[whole + UNBORN], (max(params.capacity, count) - count) / params.links);
    let births = granted * params.links;
    state[params.record + FIRST_NEWBORN] = count;
    state[params.record + FIRST_NEWBORN_ID] = state[whole + SPAWNED];
    state[whole + UNBORN] -= granted;
    state[whole + SPAWNED] += births;
    state[whole + DROPPED] -= select(births, 0u, state[whole + DROPPED] == MISSING);
    set_particle_count(count + births);
    launch(BIRTHS, births, GROUP_SIZE);
}
