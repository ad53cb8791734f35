//! Steers around the colliders, by looking ahead along the velocity.

import colliders;
import geometry;
import sampling;

/// The distance that a particle tries to keep from the colliders.
@range(0.0, 5.0) @unit("m") var<input> clearance: f32 = 0.5;
/// How far ahead a particle looks, in seconds of travel.
@range(0.0, 3.0) @unit("s") var<input> look_ahead: f32 = 0.5;
/// The acceleration when a hit is about to happen.
@range(0.0, 100.0) @unit("m/s²") var<input> strength: f32 = 20.0;

@before(solve_forces, "a force that is added after the forces are solved moves nothing")
fn main() {
    let heading = geometry::direction_or(Particle.velocity, vec3f());
    let here = colliders::surface_at(Particle.position);
    // Look ahead no further than the distance to the nearest collider, so the sample never skips past an obstacle.
    let ahead = colliders::surface_at(Particle.position + heading * clamp(here.w, 0.0, length(Particle.velocity) * look_ahead));
    // Steer sideways too: braking alone would stall a particle that flies straight at an obstacle.
    let aside = geometry::direction_or(geometry::across(ahead.xyz, heading), sampling::basis(heading)[0]);
    let swerve = (aside + ahead.xyz) * saturate(-dot(ahead.xyz, heading)) * geometry::falloff(ahead.w, clearance);
    Particle.force += Particle.mass * strength * (swerve + here.xyz * geometry::falloff(here.w, clearance));
}
