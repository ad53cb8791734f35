//! Spawns at a steady rate for each particle of another emitter. Use `particle_location` to place the new particles at
//! the source particles.

/// The emitter that has the source particles.
var<input> source: Reader;
/// Births per second, for each source particle.
@range(0.0, 500.0) @unit("1/s") var<input> rate: f32 = 30.0;

/// The fraction of a birth that is carried over to the next step, times the step rate.
var<emitter> source_owed: f32;

fn main() {
    // Less than one birth is carried over, even after a save that lowers the step rate.
    Emitter.source_owed = min(Emitter.source_owed, Engine.step_rate) + max(rate, 0.0) * f32(source.count);
    let births = floor(Emitter.source_owed / Engine.step_rate + 1e-4);
    Emitter.source_owed -= births * Engine.step_rate;
    Emitter.spawn_count += u32(births);
}
