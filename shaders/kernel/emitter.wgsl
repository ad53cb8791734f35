// Takes an emitter's step, or after a fault sizes all its dispatches to nothing.
//
// The table is that of emitter_clock.wgsl, followed by each grid's number of cells.

import step_emitter;

// The CPU leaves out the dispatches of these steps, so it must never be too many.
fn quiet_steps(clock: Clock) -> u32 {
    if SPAWNS < IN_BURSTS {
        return MISSING;
    }
    // A burst in `emitter_spawn` has not told its time in the first step.
    let awaits_burst = f32(clock.loop_step) < last_burst * frame.step_rate * 1.000002 || state[own_record() + STEPS] == 1u;
    if clock.spawning_steps > 1u && (SPAWNS == STEADILY || awaits_burst) {
        return 0u;
    }
    let span = emitter_span();
    let period = emitter_loops().y;
    let step_in_loop = select(clock.loop_step, (frame.timeline_step - span.x) % period, span.z != 0u);
    let to_next_loop = select(MISSING, steps_until(period, step_in_loop + 1u), has_next_loop(clock) || span.z != 0u);
    return select(to_next_loop, min(to_next_loop, span.x - frame.timeline_step - 1u), span.x > frame.timeline_step);
}

@compute @workgroup_size(1)
fn main(@builtin(workgroup_id) group: vec3u) {
    find_params(group.x);
    // An emitter takes its first step outside the batch, after its `emitter_spawn`.
    if IS_BATCH && state[own_record() + STEPS] == 0u {
        return;
    }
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
    state[own_record() + QUIET_STEPS] = quiet_steps(step_emitter());
}

