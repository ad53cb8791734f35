// Advances the emitter's time, runs `emitter_update`, and allocates the particles that it
// requested.
//
// The table holds: start, stop, whether the system loops, the number of grids; duration, period,
// loops; each grid's cell count.

import allocate_births;
import faults;
import runtime;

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

fn advance_clock() {
    let record = params.record;
    let placing = params.data[params.table];
    let looping = params.data[params.table + 1u];
    // A looping system restarts the emitter in each loop. Otherwise the emitter's time counts from
    // its own first step.
    let follows_system = placing.z != 0u;
    let clock = select(state[record + STEPS], frame.timeline_step - placing.x, follows_system);
    let is_in_a_loop = (!follows_system || frame.timeline_step >= placing.x) && clock / looping.y < looping.z;
    let step_in_loop = clock % looping.y;
    let age = advance_age(select(bitcast<f32>(state[record + LOOP_AGE]), 0.0, is_in_a_loop && step_in_loop == 0u));
    state[record + LOOP_AGE] = bitcast<u32>(age);
    state[record + LOOP_INDEX] = select(state[record + LOOP_INDEX], clock / looping.y, is_in_a_loop);
    state[record + LOOP_SHARE] = bitcast<u32>(select(saturate(age * frame.step_rate / f32(looping.x)), 0.0, looping.x == MISSING));
    let is_active = frame.is_active != 0u && frame.timeline_step < placing.y;
    state[record + IS_SPAWNING] = u32(is_active && is_in_a_loop && step_in_loop < looping.x);
}
