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
    let looped = select(now, exact_timeline_modulo(duration) + f32(substep) / pass_rate(), now > 1024.0);
    return select(now, looped % max(duration, 1e-6), loops);
}

// In integers, because an f32 timeline grows coarse in a long run.
fn exact_timeline_modulo(duration: f32) -> f32 {
    let period = u32(clamp(round(duration / SECONDS_PER_TICK), 1.0, 0x1p28f));
    // Seconds become ticks four bits at a time, so that nothing overflows.
    let ticks = frame.exact_timeline.x % period * 16u % period * 16u % period * 16u % period * 16u % period;
    return f32((ticks + frame.exact_timeline.y) % period) * SECONDS_PER_TICK;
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
