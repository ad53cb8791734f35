//! Moves the emitter. Its inputs are the emitter's keys of the same names.

import quaternion;

/// Where the emitter is.
@range(-10.0, 10.0) @unit("m") var<input> position: vec3f = vec3f(0.0);
/// Rotates about x, then y, then z.
@range(-180.0, 180.0) @unit("degrees") var<input> rotation: vec3f = vec3f(0.0);
/// Scales the positions and velocities of new particles.
@range(0.0, 10.0) @unit("factor") var<input> scale: f32 = 1.0;

/// False before the emitter's first step. A reload can also clear it.
var<emitter> is_placed: bool;

fn main() {
    let orientation = quaternion::from_euler(radians(rotation));
    // A new loop may start elsewhere. A move of over twice the last one counts as such a jump.
    let is_steady = distance(position, Emitter.position) <= 2.0 * length(Emitter.velocity) * Engine.dt;
    let travels = Emitter.is_placed && (is_steady || Emitter.loop_age * Engine.step_rate > 1.5);
    Emitter.previous_position = select(position, Emitter.position, travels);
    Emitter.previous_orientation = select(orientation, Emitter.orientation, travels);
    Emitter.position = position;
    Emitter.orientation = orientation;
    Emitter.scale = scale;
    Emitter.velocity = (position - Emitter.previous_position) / Engine.dt;
    Emitter.is_placed = true;
}
