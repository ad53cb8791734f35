//! Spawns as the emitter moves, at even distances along its path however fast it goes.

/// From one birth to the next.
@range(0.001, 1.0) @unit("m") var<input> spacing: f32 = 0.05;

/// The share of a spacing that it has moved since the last birth.
var<emitter> distance_owed: f32;

fn main() {
    let travelled = distance(Emitter.position, Emitter.previous_position) / max(spacing, 1e-6);
    let births = floor(Emitter.distance_owed + travelled);
    Emitter.spawn_stretch = vec3f((vec2f(1.0, births) - Emitter.distance_owed) / max(travelled, 1e-9), births);
    Emitter.distance_owed += travelled - births;
    Emitter.spawn_count += u32(births);
}
