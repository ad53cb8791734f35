// Helpers shared by the shaders in this folder.

fn data_float(at: u32) -> f32 {
    return bitcast<f32>(assets[at]);
}

fn data_vector(at: u32) -> vec3f {
    return vec3f(data_float(at), data_float(at + 1u), data_float(at + 2u));
}

// The playback position in seconds, on the system's timeline, of data that lasts `duration`.
fn data_time(duration: f32, loops: bool) -> f32 {
    let now = frame.timeline + f32(substep) / pass_rate();
    return select(now, now % max(duration, 1e-6), loops);
}

// Binary search in `count` ascending words: finds the first above `wanted`, or else the last.
fn first_above(start: u32, count: u32, wanted: u32) -> u32 {
    var first = 0u;
    var last = count - 1u;
    while first < last {
        let middle = (first + last) / 2u;
        let is_later = assets[start + middle] <= wanted;
        first = select(first, middle + 1u, is_later);
        last = select(middle, last, is_later);
    }
    return first;
}
