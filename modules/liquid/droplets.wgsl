//! Attributes and functions that the liquid modules share. Each particle represents a cube of liquid. The radius of its
//! smoothing kernel is twice the cube's side.

import colliders;

/// The liquid's density at this particle, as a fraction of the rest density.
var<particle> density: f32 = 1.0;
/// How far the particle pushes its neighbours to restore the rest density.
var<particle> pressure: f32;
/// The displacement due to the walls and the viscosity.
var<particle> nudge: vec3f;
/// The side of the particle's cube of liquid.
var<particle> spacing: f32 = 0.1;

/// The radius of the smoothing kernel, in spacings.
const REACH = 2.0;

/// The density that a neighbour adds at a distance of `away` spacings. This is Wendland's kernel, which keeps particles
/// from pairing up.
fn weight(away: f32) -> f32 {
    let left = saturate(1.0 - away / REACH);
    return NORMALISER * left * left * left * left * (5.0 - 4.0 * left);
}

/// The gradient of `weight` with respect to this particle's position. `toward` is the offset to the neighbour. Both are
/// in units of spacings.
fn weight_slope(toward: vec3f) -> vec3f {
    let left = saturate(1.0 - length(toward) / REACH);
    return toward * (NORMALISER * 20.0 / (REACH * REACH)) * left * left * left;
}

// Makes the weights of a cubic lattice add up to 1.
const NORMALISER = 0.4041;

/// Treats the colliders as full of liquid. Returns the density that they add in w, and its gradient in xyz. The
/// function samples eight points around the particle, so that both walls of a corner count.
fn walls(position: vec3f, spacing: f32) -> vec4f {
    var sum = vec4f();
    let is_near = colliders::distance_to(position) < 1.5 * spacing;
    for (var corner = 0u; corner < 8u && is_near; corner++) {
        let offset = select(vec3f(-0.45), vec3f(0.45), (vec3u(corner) & vec3u(1u, 2u, 4u)) != vec3u());
        let surface = colliders::surface_at(position + offset * spacing);
        let depth = saturate(0.5 - surface.w / (1.1 * spacing));
        sum += vec4f(-surface.xyz * 6.0 * depth * (1.0 - depth) / 1.1, smoothstep(0.0, 1.0, depth));
    }
    return sum / 8.0;
}
