// What modules and the code around them call: time, curves and random numbers.
// A name that starts with `pl_` appears inside a module's own code.

alias pl_as_u32 = u32;

// Passes of this stack in a second.
fn pass_rate() -> f32 {
    return frame.step_rate * f32(params.substeps);
}

// Counts passes instead of adding `dt`, whose rounding errors would pile up.
fn one_pass_older(age: f32) -> f32 {
    let passes = age * pass_rate();
    let whole = round(passes);
    return (select(passes, whole, abs(passes - whole) <= passes * 1e-6) + 1.0) / pass_rate();
}

// Each key is two entries of `params.data`: its time with the number of keys, and its value.
fn sample_curve(start: u32, at: f32) -> vec4f {
    var time = bitcast<f32>(params.data[start].x);
    var key = bitcast<vec4f>(params.data[start + 1u]);
    var value = key;
    for (var index = 1u; index < params.data[start].y; index++) {
        let next_time = bitcast<f32>(params.data[start + 2u * index].x);
        let next_key = bitcast<vec4f>(params.data[start + 2u * index + 1u]);
        if at >= next_time {
            value = next_key;
        } else if at > time {
            value = mix(key, next_key, (at - time) / (next_time - time));
        }
        time = next_time;
        key = next_key;
    }
    return value;
}

var<private> particle_id: u32;
var<private> random_stream: u32;
var<private> random_draws: u32;

// Every input bit moves about half of the output bits, and no two inputs collide.
fn scramble(input: u32) -> u32 {
    var bits = (input ^ (input >> 16u)) * 0x7feb352du;
    bits = (bits ^ (bits >> 15u)) * 0x846ca68bu;
    return bits ^ (bits >> 16u);
}

// A number in [0, 1) from a stream and a place in it.
fn random_at(stream: u32, place: u32) -> f32 {
    return f32(scramble(stream ^ scramble(place + 0x9e3779b9u)) >> 8u) / 16777216.0;
}

fn start_random(item_seed: u32) {
    let this_pass = scramble(scramble(item_seed + scramble(frame.step)) + (substep << 16u) + iteration);
    random_stream = scramble(this_pass + scramble(particle_id));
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
    return random_at(scramble(params.emitter_seed + scramble(particle_id)), key);
}

fn pl_fn_chain_random(key: u32) -> f32 {
    return random_at(scramble(~params.emitter_seed + scramble(particle_id / LINKS)), key);
}
