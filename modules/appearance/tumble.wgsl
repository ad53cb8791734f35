//! Rotates `orientation` about an axis.

import quaternion;

/// The angular speed.
@range(-720.0, 720.0) @unit("degrees/s") var<input> rate: f32 = 90.0;
/// The axis of rotation. If not given, each particle has its own random axis.
@range(-1.0, 1.0) @unit("direction") var<input> axis: vec3f = vec3f(0.0, 1.0, 0.0);

fn main() {
    let own = vec3f(particle_random(0x74756d78u), particle_random(0x74756d79u), particle_random(0x74756d7au)) - 0.5;
    let turn = quaternion::from_axis_angle(select(own, axis, given(axis)), radians(rate) * Engine.dt);
    Particle.orientation = normalize(quaternion::multiply(turn, Particle.orientation));
}
