//! Spawns many at once, one time. It works in either emitter stack.

/// Particles, or chains.
@range(0, 100000) var<input> count: u32 = 100;
/// When, counted from the emitter's start.
@range(0.0, 10.0) @unit("s") var<input> time: f32 = 0.0;

@continues
fn main() {
    // `age` already counts this step, except in `emitter_spawn`.
    let steps_before = max(round(Emitter.age * Engine.step_rate) - 1.0, 0.0);
    if steps_before == max(ceil(time * Engine.step_rate * 0.999999), 0.0) {
        Emitter.spawn_count += count;
    }
}
