//! Spawns steadily. Fractions of a particle are carried over to the next step.

/// Particles, or chains, a second.
@range(0.0, 100000.0) @unit("1/s") var<input> rate: f32 = 100.0;

/// Births that are due but not yet whole, times the step rate, which keeps whole rates exact.
var<emitter> spawn_owed: f32;

fn main() {
    Emitter.spawn_owed += max(rate, 0.0);
    // The nudge keeps a rounding error from putting a birth off by a step.
    let births = floor(Emitter.spawn_owed / Engine.step_rate + 1e-4);
    Emitter.spawn_owed -= births * Engine.step_rate;
    Emitter.spawn_count += u32(births);
}
