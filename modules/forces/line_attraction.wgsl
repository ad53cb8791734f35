//! Pulls particles toward the nearest point of a line segment.

import geometry;

/// One end of the segment.
@range(-10.0, 10.0) @unit("m") @point var<input> start: vec3f = vec3f(0.0);
/// The other end of the segment.
@range(-10.0, 10.0) @unit("m") @point var<input> end: vec3f = vec3f(0.0, 1.0, 0.0);
/// The acceleration. A negative value pushes particles away.
@range(-50.0, 50.0) @unit("m/s²") var<input> strength: f32 = 5.0;
/// If given, the force fades to zero at this distance.
@range(0.0, 20.0) @unit("m") var<input> radius: f32 = 1.0;

@before(solve_forces, "a force that is added after the forces are solved moves nothing")
fn main() {
    let toward = geometry::nearest_on_segment(Particle.position, start, end) - Particle.position;
    let reach = select(1.0, geometry::falloff(length(toward), radius), given(radius));
    Particle.force += Particle.mass * strength * reach * geometry::direction_or(toward, vec3f());
}
