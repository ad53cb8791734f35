//! Spawns steadily for each particle of another emitter. `particle_location` then puts the newborn at those particles.

/// The emitter whose particles spawn.
var<input> source: Reader;
/// Births a second, for each of its particles.
@range(0.0, 500.0) @unit("1/s") var<input> rate: f32 = 30.0;

/// Births that are due but not yet whole, times the step rate.
var<emitter> source_owed: f32;

fn main() {
    Emitter.source_owed += max(rate, 0.0) * f32(source.count);
    let births = floor(Emitter.source_owed / Engine.step_rate + 1e-4);
    Emitter.source_owed -= births * Engine.step_rate;
    Emitter.spawn_count += u32(births);
}
