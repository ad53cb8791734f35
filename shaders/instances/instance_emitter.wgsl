// As emitter.wgsl, for each instance. It also finds whether the emitter can still spawn. The
// generated `SPAWNS` says what its modules can do.

import step_emitter;

const NEVER = 0u;
const IN_FIRST_STEP = 1u;
const IN_BURSTS = 2u;
const STEADILY = 3u;

// `run` writes the latest time of a burst here, in seconds from the start of the loop.
var<private> last_burst: f32;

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
    let has_next_loop = loops.z == MISSING || clock.loop_index + 1u < loops.z;
    let time_left = min(frame.active_steps, steps_until(emitter_span().y, frame.timeline_step));
    let in_next_loop = has_next_loop && steps_until(loops.y, clock.loop_step) < time_left;
    return in_this_loop || in_next_loop || starts_later() || has_flag(HAS_LATER_LOOP);
}

@compute @workgroup_size(1)
fn main(@builtin(workgroup_id) group: vec3u) {
    enter_place(group.x);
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
    let clock = read_clock();
    step_emitter();
    state[record + CAN_SPAWN] = u32(SPAWNS >= IN_BURSTS && spawns_again(clock));
}
