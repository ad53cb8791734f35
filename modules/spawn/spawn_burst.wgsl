//! Spawns many particles at the same time, once in each loop. It works in `emitter_spawn` or `emitter_update`.

/// The number of particles, or chains.
@range(0, 100000) @unit("count") var<input> count: u32 = 100;
/// The time of the burst, from the start of the emitter's loop. It is evaluated in every step, so it must not be
/// random.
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
