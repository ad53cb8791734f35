//! Rotates `orientation` so that the particle's z axis points along its velocity, or at a point.

import quaternion;

/// If given, the point to face. Try `"Engine.camera_position"`.
@range(-10.0, 10.0) @unit("m") @point var<input> goal: vec3f = vec3f(0.0);
/// The particle's y axis stays as close to this direction as possible.
@range(-1.0, 1.0) @unit("direction") var<input> up: vec3f = vec3f(0.0, 1.0, 0.0);
/// If given, how quickly the particle turns. Otherwise it turns instantly.
@range(0.0, 60.0) @unit("1/s") var<input> rate: f32 = 10.0;

fn main() {
    let forward = select(Particle.velocity, goal - Particle.position, given(goal));
    if dot(forward, forward) > 1e-12 {
        let share = select(1.0, 1.0 - exp(-rate * Engine.dt), given(rate));
        Particle.orientation = quaternion::slerp(Particle.orientation, quaternion::looking(forward, up), share);
    }
}
