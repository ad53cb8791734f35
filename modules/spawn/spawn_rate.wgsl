//! Spawns particles at a steady rate. Fractions of a particle are carried over to the next step.

/// The number of particles, or chains, per second.
@range(0.0, 100000.0) @unit("1/s") var<input> rate: f32 = 100.0;

/// The fraction of a birth that is carried over, times the step rate. This scaling keeps integer rates exact.
var<emitter> spawn_owed: f32;

fn main() {
    // Less than one birth is carried over, even after a save that lowers the step rate.
    Emitter.spawn_owed = min(Emitter.spawn_owed, Engine.step_rate) + max(rate, 0.0);
    // The small offset keeps a rounding error from delaying a birth by one step.
    let births = floor(Emitter.spawn_owed / Engine.step_rate + 1e-4);
    Emitter.spawn_owed -= births * Engine.step_rate;
    Emitter.spawn_count += u32(births);
}
