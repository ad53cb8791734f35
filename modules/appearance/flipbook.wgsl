//! Counts through the frames of a flipbook: once in the particle's life, or round and round at a rate.

/// How many there are.
@range(1, 256) @unit("count") var<input> frames: u32 = 16u;
/// If it is given, frames a second.
@range(0.0, 60.0) @unit("1/s") var<input> rate: f32 = 30.0;
/// With a rate, whether each particle starts at a frame of its own.
var<input> random_start: bool = false;

/// From 0. The fraction is how far it is toward the next.
var<particle> frame: f32;

fn main() {
    let count = f32(max(frames, 1u));
    let start = floor(count * particle_random(0x666c6970u)) * f32(random_start);
    let looped = count * fract((start + Particle.age * rate) / count);
    Particle.frame = select(min(Particle.normalized_age * count, count - 1.0), looped, given(rate));
}
