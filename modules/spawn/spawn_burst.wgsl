//! Spawns many at once, one time in each loop. It works in either emitter stack.

/// Particles, or chains.
@range(0, 100000) @unit("count") var<input> count: u32 = 100;
/// When, counted from the start of the emitter's loop. It is compared anew in each step, so it must not be random.
@range(0.0, 10.0) @unit("s") var<input> time: f32 = 0.0;

@continues
fn main() {
    // `loop_age` already counts this step, except in `emitter_spawn`.
    let steps_before = max(round(Emitter.loop_age * Engine.step_rate) - 1.0, 0.0);
    // Testing the age itself keeps a change of `step_rate` from making a later step look like the first.
    let is_first_step = Emitter.loop_age * Engine.step_rate < 1.0001;
    if select(steps_before == ceil(time * Engine.step_rate * 0.999999), is_first_step, time <= 0.0) {
        Emitter.spawn_count += count;
    }
}
