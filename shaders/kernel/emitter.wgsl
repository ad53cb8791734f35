// Advances the emitter's time, runs `emitter_update`, and allocates the particles that it
// requested.
//
// The table is that of emitter_clock.wgsl, followed by each grid's number of cells.

import allocate_births;
import emitter_clock;
import faults;

@compute @workgroup_size(1)
fn main(@builtin(workgroup_id) group: vec3u) {
    find_params(group.x);
    let is_halted = halted();
    for (var grid = 0u; grid < params.data[params.table].w; grid++) {
        set_dispatch_size(CELLS + grid, select(params.data[params.table + 2u + grid].x, 0u, is_halted), GROUP_SIZE);
    }
    if is_halted {
        set_dispatch_size(BIRTHS, 0u, 1u);
        set_dispatch_size(CHAINS, 0u, 1u);
        set_dispatch_size(PARTICLES, 0u, 1u);
        return;
    }
    let record = params.record;
    // In the first step, keep the spawn count that `emitter_spawn` requested.
    if state[record + STEPS] > 0u {
        state[record + SPAWN_COUNT] = 0u;
    }
    advance_clock();
    run();
    state[record + STEPS] = saturating_add(state[record + STEPS], 1u);
    allocate_births(state[record + SPAWN_COUNT]);
}

