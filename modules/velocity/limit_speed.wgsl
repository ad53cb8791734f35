//! Keeps the speed between two bounds. It acts through the force, so the next move keeps to them too. Put it last before `solve_forces`.

import geometry;

/// The highest speed.
@range(0.0, 50.0) @unit("m/s") var<input> limit: f32 = 5.0;
/// The lowest, for a particle that moves at all.
@range(0.0, 20.0) @unit("m/s") var<input> least: f32 = 0.0;

@before(solve_forces, "a force that is added after the forces are solved moves nothing")
fn main() {
    let coming = Particle.velocity + Particle.force * (Engine.dt / Particle.mass);
    let allowed = geometry::direction_or(coming, vec3f()) * min(max(length(coming), least), limit);
    Particle.force = (allowed - Particle.velocity) * (Particle.mass / Engine.dt);
}
