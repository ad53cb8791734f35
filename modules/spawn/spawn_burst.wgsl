//! Spawns many particles at the same time, once in each loop. It works in `emitter_spawn` or `emitter_update`.

/// The number of particles, or chains.
@range(0, 100000) @unit("count") var<input> count: u32 = 100;
/// The time of the burst, from the start of the emitter's loop. It is evaluated in every step, so it must not be
/// random.
@range(0.0, 10.0) @unit("s") @loop_time var<input> time: f32 = 0.0;

@continues
fn main() {
    let steps = max(time * Engine.step_rate, 0.0);
    // It fires in the first step that starts at or after its time. The factors absorb rounding.
    let is_due = Engine.loop_step == u32(ceil(steps * 0.999999));
    // A time within the loop's last step has no such step.
    let is_last_chance = Engine.ends_spawning && Engine.loop_step == u32(steps * 1.000001);
    if is_due || is_last_chance {
        Emitter.spawn_count += count;
    }
}
