// Begins a step of each instance: its clocks, its user values and, at its start, its seeds. After a
// reload it derives them again without taking a step.
//
// The table holds the system's duration, period and number of loops, and whether to take a step;
// then the streams' names in `assets`, their number, the seeds' offset and the number of user
// values. Each of those has its offset, its size, its first word in `params.data` and where in the
// table its curve starts.

import faults;
import runtime;

// Continues the FNV-1a hash of the scene's seed with each stream's name, as `Plan::seed` does.
fn derive_seeds(table: vec4u) {
    var at = table.x;
    for (var stream = 0u; stream < table.y; stream++) {
        var hash = state[state_base + INSTANCE_SEED];
        let end = at + 1u + assets[at];
        for (at++; at < end; at++) {
            hash = (hash ^ assets[at]) * 0x01000193u;
        }
        state[state_base + table.z + stream] = hash;
    }
}

// Whole hours, and the seconds after them. Split like this, a long run's time stays precise.
fn hours_and_seconds(step: u32) -> vec2f {
    let hour = u32(round(3600.0 * frame.step_rate));
    return vec2f(f32(step / hour), f32(step % hour) / frame.step_rate);
}

// As `Simulation::frame` does for the outermost scene.
fn set_clocks(step: u32, loops: vec4u) {
    let loop_index = min(step / loops.y, loops.z - 1u);
    let in_loop = step - loop_index * loops.y;
    let on_timeline = min(in_loop, loops.x);
    let exact = hours_and_seconds(on_timeline);
    let is_stopped = has_flag(STOPPED);
    let clocks = state_base + INSTANCE_CLOCKS;
    state[clocks] = bitcast<u32>(f32(step) / frame.step_rate);
    state[clocks + 1u] = bitcast<u32>(hours_and_seconds(step).y);
    state[clocks + 2u] = bitcast<u32>(f32(on_timeline) / frame.step_rate);
    state[clocks + 3u] = in_loop;
    state[clocks + 4u] = loop_index;
    state[clocks + 5u] = select(loops.x - on_timeline, 0u, is_stopped);
    state[clocks + 6u] = 3600u * u32(exact.x) + u32(exact.y);
    state[clocks + 7u] = u32(round(fract(exact.y) / SECONDS_PER_TICK));
    let flags = state[state_base + INSTANCE_FLAGS] & ~(STARTING | HAS_LATER_LOOP);
    state[state_base + INSTANCE_FLAGS] = flags | select(0u, HAS_LATER_LOOP, loop_index + 1u < loops.z && !is_stopped);
}

// Unlike `sample_curve`, this rounds as `Curve::sample` does for the outermost scene.
fn sample_user_curve(start: u32, at: f32) -> vec4f {
    let key = curve_key(start, at);
    let timing = bitcast<vec4f>(params.data[key]);
    let value = bitcast<vec4f>(params.data[key + 1u]);
    if timing.z == 0.0 || !(at > timing.x) {
        return value;
    }
    let fraction = (at - timing.x) / timing.z;
    let bend = bitcast<vec4f>(params.data[key + 2u]) * (1.0 - fraction) + bitcast<vec4f>(params.data[key + 3u]) * fraction;
    return value + (bitcast<vec4f>(params.data[key + 5u]) - value) * fraction + fraction * (1.0 - fraction) * bend;
}

// A value that the instance does not set follows its scene.
fn set_user_value(entry: vec4u) {
    let has_curve = entry.w != MISSING;
    var sample = vec4u();
    if has_curve {
        sample = bitcast<vec4u>(sample_user_curve(params.table + entry.w, frame.timeline));
    }
    for (var word = 0u; word < entry.y && state[state_base + entry.x] == 0u; word++) {
        let in_scene = params.data[(entry.z + word) / 4u][(entry.z + word) % 4u];
        state[state_base + entry.x + 1u + word] = select(in_scene, sample[word % 4u], has_curve);
    }
}

@compute @workgroup_size(PLACE_GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    if !enter_used_place(invocation.x) {
        return;
    }
    let loops = params.data[params.table];
    let streams = params.data[params.table + 1u];
    let takes_step = loops.w != 0u;
    if !is_running() || (takes_step && halted()) {
        return;
    }
    if has_flag(STARTING) || !takes_step {
        derive_seeds(streams);
    }
    let earlier_steps = steps_at_this_rate(state[state_base + INSTANCE_STEPS], bitcast<f32>(state[state_base + INSTANCE_STEP_RATE]));
    let steps = min(earlier_steps + loops.w, MISSING - 2u);
    state[state_base + INSTANCE_STEPS] = steps;
    state[state_base + INSTANCE_STEP_RATE] = bitcast<u32>(frame.step_rate);
    set_clocks(max(steps, 1u) - 1u, loops);
    enter_place(invocation.x);
    for (var index = 0u; index < streams.w; index++) {
        set_user_value(params.data[params.table + 2u + index]);
    }
}
