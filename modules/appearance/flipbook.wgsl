//! Plays the frames of a flipbook: once over the particle's lifetime, or in a loop at a given rate.

/// The number of frames.
@range(1, 256) @unit("count") var<input> frames: u32 = 16u;
/// If given, the flipbook loops at this many frames a second.
@range(0.0, 60.0) @unit("1/s") var<input> rate: f32 = 30.0;
/// Whether each particle starts at a random frame. Needs `rate`.
var<input> random_start: bool = false;

/// The current frame, from 0. The fractional part is the blend toward the next frame.
var<particle> frame: f32;

/// In a loop, the number of frames. It tells the renderer that the first frame follows the last.
var<particle> flipbook_frames: f32;

fn main() {
    let count = f32(max(frames, 1u));
    let start = floor(count * particle_random(0x666c6970u)) * f32(random_start);
    let looped = count * fract((start + Particle.age * rate) / count);
    Particle.frame = select(min(Particle.normalized_age * count, count - 1.0), looped, given(rate));
    if given(rate) {
        Particle.flipbook_frames = count;
    }
}
