//! Liquid, part 1 of 2: computes each particle's density, and blends its velocity with its neighbours'.
//! Put it in its own stage. The `liquid` template shows the complete setup.

import droplets;

/// The distance between particles at rest. Set the emitter's `cell_size` to twice this value.
@range(0.01, 0.5) @unit("m") var<input> spacing: f32 = 0.1;
/// How quickly a particle matches its neighbours' velocity.
@range(0.0, 100.0) @unit("1/s") var<input> viscosity: f32 = 12.0;
/// The liquid's particles, which are those of this emitter.
var<input> others: Reader;

// All particles are corrected at the same time, so each correction is slightly reduced.
const SOFTNESS = 0.5;

@after(solve_forces, "constraints correct the positions that the forces predict")
fn main() {
    let walls = droplets::walls(Particle.position, spacing);
    var density = walls.w;
    var own_slope = walls.xyz;
    var others_slopes = 0.0;
    var slip = vec3f();
    var near = others.near(Particle.position, droplets::REACH * spacing);
    while others.next(&near) {
        let toward = (near.position - Particle.position) / spacing;
        let weight = droplets::weight(length(toward));
        let slope = droplets::weight_slope(toward);
        density += weight;
        own_slope += slope;
        others_slopes += dot(slope, slope);
        slip += weight * (others[near.id].velocity - Particle.velocity);
    }
    Particle.spacing = spacing;
    Particle.density = density;
    // Only compression is corrected. Negative pressure would clump the surface, where neighbours are missing.
    Particle.pressure = max(density - 1.0, 0.0) / (dot(own_slope, own_slope) + others_slopes + SOFTNESS);
    let drift = slip * min(viscosity * Engine.dt, 1.0) / max(density, 1.0);
    Particle.nudge = drift * Engine.dt - walls.xyz * Particle.pressure * spacing;
}
