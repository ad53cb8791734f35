//! Drags particles toward the velocity of a gusty wind.

import noise;

/// The mean wind velocity, in the world.
@range(-20.0, 20.0) @unit("m/s") var<input> velocity: vec3f = vec3f(2.0, 0.0, 0.0);
/// How quickly a particle matches the wind's velocity, whatever its mass.
@range(0.0, 20.0) @unit("1/s") var<input> drag: f32 = 1.0;
/// The strength of the gusts, as a fraction of the mean wind speed.
@range(0.0, 3.0) @unit("share") var<input> gusts: f32 = 0.7;
/// How wide a gust is. Gusts travel with the wind.
@range(0.1, 20.0) @unit("m") var<input> gust_size: f32 = 2.0;

@before(solve_forces, "a force that is added after the forces are solved moves nothing")
fn main() {
    let air = velocity_to_local(Particle.position, noise::gusty(to_world(Particle.position), velocity, gusts, gust_size));
    // The divisor keeps the particle from overshooting the wind's velocity in one step.
    Particle.force += Particle.mass * (air - Particle.velocity) * drag / (1.0 + drag * Engine.dt);
}
