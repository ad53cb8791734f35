// Gives an emitter's extra page the births that did not fit in the earlier pages.

import dispatch_args;
import faults;

@compute @workgroup_size(1)
fn main() {
    if halted() {
        set_dispatch_size(BIRTHS, 0u, 1u);
        set_dispatch_size(CHAINS, 0u, 1u);
        set_dispatch_size(PARTICLES, 0u, 1u);
        return;
    }
    let whole = params.whole_record;
    let count = particle_count();
    let granted = min(state[whole + UNPLACED], (max(params.room, count) - count) / params.links);
    let births = granted * params.links;
    state[params.record + FIRST_NEWBORN] = count;
    state[params.record + FIRST_NEWBORN_ID] = state[whole + SPAWNED];
    state[whole + UNPLACED] -= granted;
    state[whole + SPAWNED] += births;
    state[whole + DROPPED] -= select(births, 0u, state[whole + DROPPED] == MISSING);
    set_particle_count(count + births);
    set_dispatch_size(BIRTHS, births, GROUP_SIZE);
}
