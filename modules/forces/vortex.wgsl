//! Accelerates particles around an axis, anticlockwise when the axis points at you.

import geometry;

/// A point on the axis.
@range(-10.0, 10.0) @unit("m") @point var<input> center: vec3f = vec3f(0.0);
/// The direction of the axis.
@range(-1.0, 1.0) @unit("direction") @direction var<input> axis: vec3f = vec3f(0.0, 1.0, 0.0);
/// The acceleration around the axis.
@range(-50.0, 50.0) @unit("m/s²") var<input> strength: f32 = 5.0;
/// The acceleration toward the axis.
@range(-50.0, 50.0) @unit("m/s²") var<input> pull: f32 = 0.0;
/// If given, the force fades to zero at this distance.
@range(0.0, 20.0) @unit("m") var<input> radius: f32 = 1.0;

@before(solve_forces, "a force that is added after the forces are solved moves nothing")
fn main() {
    let along = geometry::direction_or(axis, vec3f(0.0, 1.0, 0.0));
    let away = geometry::across(Particle.position - center, along);
    let outward = geometry::direction_or(away, vec3f());
    let reach = select(1.0, geometry::falloff(length(away), radius), given(radius));
    Particle.force += Particle.mass * reach * (strength * cross(along, outward) - pull * outward);
}
