//! Steers toward a point at a steady speed, like a homing missile. In a chain it steers the root.

import geometry;

/// The point to steer toward.
@range(-10.0, 10.0) @unit("m") @point var<input> goal: vec3f = vec3f(0.0);
/// The target speed.
@range(0.0, 50.0) @unit("m/s") var<input> speed: f32 = 5.0;
/// The maximum acceleration.
@range(0.0, 100.0) @unit("m/s²") var<input> agility: f32 = 10.0;

@before(solve_forces, "a force that is added after the forces are solved moves nothing")
fn main() {
    if Particle.id % Engine.links == 0u {
        let wanted = geometry::direction_or(goal - Particle.position, vec3f()) * speed;
        Particle.force += Particle.mass * geometry::limited((wanted - Particle.velocity) / Engine.dt, agility);
    }
}
