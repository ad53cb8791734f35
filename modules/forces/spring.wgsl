//! Ties each particle to a point with a damped spring.

import geometry;

/// Where the spring is fixed.
@range(-10.0, 10.0) @unit("m") @point var<input> anchor: vec3f = vec3f(0.0);
/// The rest length of the spring.
@range(0.0, 10.0) @unit("m") var<input> length: f32 = 0.0;
/// The spring's natural frequency, whatever the particle's mass.
@range(0.0, 10.0) @unit("1/s") var<input> frequency: f32 = 1.0;
/// The damping ratio. At 1 (critical damping), the particle comes to rest as fast as possible without oscillating.
@range(0.0, 2.0) @unit("factor") var<input> damping: f32 = 0.1;

@before(solve_forces, "a force that is added after the forces are solved moves nothing")
fn main() {
    // Limits the stiffness, because a spring that is too stiff for the time step would be unstable.
    let rate = min(radians(360.0) * abs(frequency), 1.0 / Engine.dt);
    let toward = anchor - Particle.position;
    let stretch = toward - geometry::direction_or(toward, vec3f()) * length;
    Particle.force += Particle.mass * (rate * rate * stretch - min(2.0 * damping * rate, 1.0 / Engine.dt) * Particle.velocity);
}
