//! Pushes particles along a swirling field, like turbulence.

import noise;

/// The typical acceleration.
@range(0.0, 50.0) @unit("m/s²") var<input> strength: f32 = 5.0;
/// The number of swirls per metre.
@range(0.0, 5.0) @unit("1/m") var<input> frequency: f32 = 1.0;
/// The velocity at which the field drifts.
@range(-5.0, 5.0) @unit("m/s") var<input> pan: vec3f = vec3f(0.0, 0.3, 0.0);

fn main() {
    let place = (Particle.position - pan * noise::clock()) * frequency;
    Particle.force += Particle.mass * strength * noise::curl(place);
}
