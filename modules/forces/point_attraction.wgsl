//! Pulls particles toward a point.

import geometry;

/// The point that attracts the particles.
@range(-10.0, 10.0) @unit("m") @point var<input> center: vec3f = vec3f(0.0);
/// The acceleration. A negative value pushes particles away.
@range(-50.0, 50.0) @unit("m/s²") var<input> strength: f32 = 5.0;
/// If given, the force fades to zero at this distance.
@range(0.0, 20.0) @unit("m") var<input> radius: f32 = 1.0;
/// Particles die when they come within this distance of the point.
@range(0.0, 2.0) @unit("m") var<input> kill_radius: f32 = 0.0;

@before(solve_forces, "a force that is added after the forces are solved moves nothing")
fn main() {
    let toward = center - Particle.position;
    let reach = select(1.0, geometry::falloff(length(toward), radius), given(radius));
    Particle.force += Particle.mass * strength * reach * geometry::direction_or(toward, vec3f());
    if given(kill_radius) {
        Particle.alive &= length(toward) >= kill_radius;
    }
}
