// As emitter.wgsl, for each instance. It also finds whether the emitter can still spawn.

import step_emitter;

// Whether the emitter's `start` lies ahead in this loop of the system, with time left to spawn.
fn starts_later() -> bool {
    let span = emitter_span();
    return span.x > frame.timeline_step && span.x - frame.timeline_step < frame.active_steps && span.x < span.y;
}

fn spawns_again(clock: Clock) -> bool {
    let loops = emitter_loops();
    // A burst in `emitter_spawn` has not told its time in the first step.
    let awaits_burst = f32(clock.loop_step) < last_burst * frame.step_rate * 0.999999 || state[own_record() + STEPS] == 1u;
    let in_this_loop = clock.spawning_steps > 1u && (SPAWNS == STEADILY || awaits_burst);
    let time_left = min(frame.active_steps, steps_until(emitter_span().y, frame.timeline_step));
    let in_next_loop = has_next_loop(clock) && steps_until(loops.y, clock.loop_step) < time_left;
    return in_this_loop || in_next_loop || starts_later() || has_flag(HAS_LATER_LOOP);
}

@compute @workgroup_size(PLACE_GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    if !enter_used_place(invocation.x) {
        return;
    }
    let record = own_record();
    state[record + WORK] = 0u;
    if halted() || !is_running() {
        return;
    }
    if state[record + STEPS] == 0u {
        if !starts_now() {
            state[record + CAN_SPAWN] = u32(SPAWNS != NEVER && starts_later());
            return;
        }
        restart_ids();
    }
    let clock = step_emitter();
    state[record + CAN_SPAWN] = u32(SPAWNS >= IN_BURSTS && spawns_again(clock));
}
