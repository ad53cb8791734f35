//! Spawns particles at even distances along the emitter's path, whatever the emitter's speed.

/// The distance from one birth to the next.
@range(0.001, 1.0) @unit("m") var<input> spacing: f32 = 0.05;

/// How far the emitter has moved since the last birth, as a fraction of `spacing`.
var<emitter> distance_owed: f32;

fn main() {
    let travelled = distance(Emitter.position, Emitter.previous_position) / max(spacing, 1e-6);
    let births = floor(Emitter.distance_owed + travelled);
    Emitter.spawn_stretch = vec3f((vec2f(1.0, births) - Emitter.distance_owed) / max(travelled, 1e-9), births);
    Emitter.distance_owed += travelled - births;
    Emitter.spawn_count += u32(births);
}
