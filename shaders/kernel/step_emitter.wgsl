// Advances the emitter's time, runs `emitter_update`, and allocates the particles that it
// requested.

import allocate_births;
import emitter_clock;
import faults;

fn step_emitter() {
    let record = own_record();
    // In the first step, keep the spawn count that `emitter_spawn` requested.
    if state[record + STEPS] > 0u {
        state[record + SPAWN_COUNT] = 0u;
    }
    advance_clock();
    run();
    state[record + STEPS] = saturating_add(state[record + STEPS], 1u);
    allocate_births(state[record + SPAWN_COUNT]);
}
