// Where an emitter is in its loops.
//
// The table holds: start, stop, whether the system loops, the number of grids; then duration,
// period, the number of loops. Times are in steps, and MISSING is endless.
//
// An instance has its own user values. So its table goes on with the offsets of those that replace
// start, stop, duration and loop delay; and then the seconds of the last two.

import bindings;
import runtime;

// Counts of steps stop here, so that what is endless never reaches its last step.
const MAX_STEPS = MISSING - 2u;

struct Clock {
    loop_index: u32,
    starts_loop: bool,
    // The steps since the loop began, or since the emitter restarted.
    loop_step: u32,
    // The steps in which it can still spawn in this loop, counting this one.
    spawning_steps: u32,
}

fn steps_until(end: u32, now: u32) -> u32 {
    return end - min(now, end);
}

fn user_seconds(key: u32, otherwise: u32) -> f32 {
    let offset = params.data[params.table + 2u][key];
    return max(bitcast<f32>(select(state[state_base + offset], otherwise, offset == MISSING)), 0.0);
}

// The first step that starts at or after a time. The factor absorbs rounding.
fn first_step_from(seconds: f32) -> u32 {
    return u32(min(ceil(seconds * frame.step_rate * 0.9999997), 4e9));
}

fn emitter_span() -> vec4u {
    let span = params.data[params.table];
    if !INSTANCED {
        return span;
    }
    let own = vec2u(first_step_from(user_seconds(0u, 0u)), first_step_from(user_seconds(1u, 0u)));
    return vec4u(select(own, span.xy, params.data[params.table + 2u].xy == vec2u(MISSING)), span.zw);
}

fn emitter_loops() -> vec4u {
    let loops = params.data[params.table + 1u];
    if !INSTANCED {
        return loops;
    }
    let seconds = params.data[params.table + 3u];
    let duration = user_seconds(2u, seconds.x);
    let own = max(vec2u(first_step_from(duration), first_step_from(duration + user_seconds(3u, seconds.y))), vec2u(1u));
    let is_fixed = all(params.data[params.table + 2u].zw == vec2u(MISSING)) || loops.x == MISSING;
    return vec4u(select(own, loops.xy, is_fixed), loops.zw);
}

// The CPU decides these two for an emitter that is not instanced.
fn starts_now() -> bool {
    return state[own_record() + STEPS] == 0u && frame.step >= emitter_span().x;
}

fn starts_in_two_steps() -> bool {
    return state[own_record() + STEPS] == 0u && frame.step < emitter_span().x && emitter_span().x - frame.step <= 2u;
}

fn read_clock() -> Clock {
    let span = emitter_span();
    let loops = emitter_loops();
    let is_endless = loops.z == MISSING;
    var index = state[own_record() + LOOP_INDEX];
    let own_step = steps_at_this_rate(state[own_record() + LOOP_STEP], bitcast<f32>(state[own_record() + STEP_RATE]));

    var step_in_loop = own_step;
    if span.z != 0u {
        // A system that loops starts the emitter again each time.
        let since_start = frame.timeline_step - span.x;
        let is_in_a_loop = frame.timeline_step >= span.x && since_start / loops.y < loops.z;
        index = select(index, since_start / loops.y, is_in_a_loop);
        step_in_loop = select(MISSING, since_start % loops.y, is_in_a_loop);
    } else if own_step >= loops.y && (is_endless || index + 1u < loops.z) {
        index++;
        step_in_loop = 0u;
    }
    let in_loop = select(0u, steps_until(loops.x, step_in_loop), is_endless || index < loops.z);
    let spawning_steps = min(in_loop, min(frame.active_steps, steps_until(span.y, frame.timeline_step)));
    return Clock(index, step_in_loop == 0u, select(own_step, 0u, step_in_loop == 0u), spawning_steps);
}

fn has_next_loop(clock: Clock) -> bool {
    return emitter_loops().z == MISSING || clock.loop_index + 1u < emitter_loops().z;
}

fn advance_clock() -> Clock {
    let record = own_record();
    let clock = read_clock();
    let duration = emitter_loops().x;
    let age = advance_age(select(bitcast<f32>(state[record + LOOP_AGE]), 0.0, clock.starts_loop));
    state[record + LOOP_AGE] = bitcast<u32>(age);
    state[record + LOOP_INDEX] = clock.loop_index;
    state[record + LOOP_SHARE] = bitcast<u32>(select(saturate(age * frame.step_rate / f32(duration)), 0.0, duration == MISSING));
    state[record + LOOP_STEP] = min(clock.loop_step + 1u, MAX_STEPS);
    state[record + STEP_RATE] = bitcast<u32>(frame.step_rate);
    state[record + IS_SPAWNING] = u32(clock.spawning_steps > 0u);
    loop_step = clock.loop_step;
    ends_spawning = clock.spawning_steps == 1u;
    return clock;
}

// These give a clock's value some seconds ago, for sampling the emitter's transform.
fn earlier_loop_share(now: f32, ago: f32) -> f32 {
    let duration = emitter_loops().x;
    let earlier = min((f32(loop_step + 1u) - ago * frame.step_rate) / f32(duration), 1.0);
    return select(earlier, now, ago == 0.0 || duration == MISSING);
}

// The timeline stands still once the system's `duration` is over.
fn earlier_timeline(ago: f32) -> f32 {
    return frame.timeline - ago * f32(frame.active_steps > 0u);
}

// How much a user curve differed then. Before 0 it is mirrored, so that it starts at its first speed.
fn user_curve_change(curve: u32, ago: f32) -> vec4f {
    let time = earlier_timeline(ago);
    let value = sample_curve(curve, abs(time));
    return select(value, 2.0 * sample_curve(curve, 0.0) - value, time < 0.0) - sample_curve(curve, frame.timeline);
}
