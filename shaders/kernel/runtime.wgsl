// Runtime support for modules and generated code: time, curves and random numbers. Names that start
// with `pl_` are called from a module's own code.

import uniforms;

alias pl_as_u32 = u32;

fn pl_at_least_zero(whole: i32) -> u32 {
    return u32(max(whole, 0));
}

// The passes of this stack per second.
fn pass_rate() -> f32 {
    return frame.step_rate * f32(params.substeps);
}

// A save may have changed the length of a step since some were counted.
fn steps_at_this_rate(steps: u32, earlier_rate: f32) -> u32 {
    let rescaled = u32(clamp(round(f32(steps) * frame.step_rate / earlier_rate), 1.0, 4e9));
    return select(steps, rescaled, steps > 0u && earlier_rate != frame.step_rate);
}

const SECONDS_PER_TICK = 0x1p-16f;

// Counts passes instead of adding `dt`, whose rounding errors would accumulate.
fn advance_age(age: f32) -> f32 {
    let passes = age * pass_rate();
    let whole = round(passes);
    let counted = (select(passes, whole, abs(passes - whole) <= passes * 1e-6) + 1.0) / pass_rate();
    return select(counted, advance_large_age(age), abs(passes) > 0x1p21f);
}

// One pass is too small to add to a large f32. So the age grows by its own precision, whenever the
// scene's clock crosses a multiple of that.
fn advance_large_age(age: f32) -> f32 {
    let exponent = i32((bitcast<u32>(age) >> 23u) & 0xffu) - 127;
    let below_precision = (1u << u32(clamp(exponent - 23 + 16, 0, 31))) - 1u;
    let start = (frame.ticks + ticks_before(substep)) & ~below_precision;
    let end = (frame.ticks + ticks_before(substep + 1u)) & ~below_precision;
    return age + f32(end - start) * SECONDS_PER_TICK;
}

fn ticks_before(nth_substep: u32) -> u32 {
    let ticks = u32(f32(frame.step_ticks) / f32(params.substeps) * f32(nth_substep));
    return select(ticks, frame.step_ticks, nth_substep == params.substeps);
}

fn normalized_age(age: f32, lifetime: f32) -> f32 {
    return select(max(age / lifetime, 0.0), 1.0, age >= lifetime);
}

// Each key is four entries of `params.data`: its time, the key count and its duration; its value;
// and its two bends.
fn curve_key(start: u32, at: f32) -> u32 {
    var key = start;
    for (var index = 1u; index < params.data[start].y; index++) {
        key = select(key, start + 4u * index, at >= bitcast<f32>(params.data[start + 4u * index].x));
    }
    return key;
}

fn sample_curve(start: u32, at: f32) -> vec4f {
    let key = curve_key(start, at);
    let timing = bitcast<vec4f>(params.data[key]);
    let value = bitcast<vec4f>(params.data[key + 1u]);
    if timing.z == 0.0 || !(at > timing.x) {
        return value;
    }
    let fraction = (at - timing.x) / timing.z;
    let bend = mix(bitcast<vec4f>(params.data[key + 2u]), bitcast<vec4f>(params.data[key + 3u]), fraction);
    return mix(value, bitcast<vec4f>(params.data[key + 5u]), fraction) + fraction * (1.0 - fraction) * bend;
}

// In `particle_spawn`: this chain's index among those born together, and their count.
var<private> spawn_index: u32;
var<private> spawn_total: u32;
// The event's position, for particles that a handler spawns.
var<private> spawn_origin: vec3f;
// In a handler: the index of the current event within the step.
var<private> event_number: u32;
// In an emitter's stacks. emitter_clock.wgsl sets them.
var<private> loop_step: u32;
var<private> ends_spawning: bool;
var<private> particle_id: u32;
var<private> random_stream: u32;
var<private> random_draws: u32;

// Each input bit flips about half of the output bits, and no two inputs collide.
fn hash_u32(input: u32) -> u32 {
    var bits = (input ^ (input >> 16u)) * 0x7feb352du;
    bits = (bits ^ (bits >> 15u)) * 0x846ca68bu;
    return bits ^ (bits >> 16u);
}

// A random number in [0, 1), from a stream and an index in it.
fn random_at(stream: u32, place: u32) -> f32 {
    return f32(hash_u32(stream ^ hash_u32(place + 0x9e3779b9u)) >> 8u) / 16777216.0;
}

fn start_random(item_seed: u32) {
    let this_pass = hash_u32(hash_u32(item_seed + hash_u32(frame.step)) + (substep << 16u) + iteration + event_number);
    random_stream = hash_u32(this_pass + hash_u32(particle_id));
    random_draws = 0u;
}

fn pl_fn_random() -> f32 {
    random_draws++;
    return random_at(random_stream, random_draws);
}

fn pl_fn_random_range(low: f32, high: f32) -> f32 {
    return low + (high - low) * pl_fn_random();
}

fn pl_fn_particle_random(key: u32) -> f32 {
    return random_at(hash_u32(own_seed(params.emitter_seed) + hash_u32(particle_id)), key);
}


