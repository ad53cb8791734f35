//! Keeps the speed between two bounds. The module changes the force, so the next position update also respects the
//! bounds. Put it directly before `solve_forces`.

import geometry;

/// The maximum speed.
@range(0.0, 50.0) @unit("m/s") var<input> limit: f32 = 5.0;
/// The minimum speed. A particle that does not move at all is not affected.
@range(0.0, 20.0) @unit("m/s") var<input> least: f32 = 0.0;

@before(solve_forces, "a force that is added after the forces are solved moves nothing")
fn main() {
    let coming = Particle.velocity + Particle.force * (Engine.dt / Particle.mass);
    let allowed = geometry::direction_or(coming, vec3f()) * min(max(length(coming), least), limit);
    Particle.force = (allowed - Particle.velocity) * (Particle.mass / Engine.dt);
}
