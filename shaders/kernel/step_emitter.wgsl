// Advances the emitter's time, runs `emitter_update`, and allocates the particles that it
// requested.

import allocate_births;
import emitter_clock;
import faults;
import spawn_budget;

// The generated `SPAWNS` says what the emitter's modules can do.
const NEVER = 0u;
const IN_FIRST_STEP = 1u;
const IN_BURSTS = 2u;
const STEADILY = 3u;

// `run` writes the latest time of a burst here, in seconds from the start of the loop.
var<private> last_burst: f32;

fn step_emitter() -> Clock {
    let record = own_record();
    // In the first step, keep the spawn count that `emitter_spawn` requested.
    if state[record + STEPS] > 0u {
        state[record + SPAWN_COUNT] = 0u;
    }
    let clock = advance_clock();
    run();
    state[record + STEPS] = saturating_add(state[record + STEPS], 1u);
    allocate_births(within_budget(state[record + SPAWN_COUNT]));
    return clock;
}
