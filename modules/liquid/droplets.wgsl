//! What the liquid modules share. Each particle stands for a cube of liquid, smeared over a ball of twice its side.

/// The liquid's density here, as a share of its density at rest.
var<particle> density: f32 = 1.0;
/// How far the particle pushes its neighbours to get back to that.
var<particle> pressure: f32;
/// The side of the cube.
var<particle> spacing: f32 = 0.1;

/// The radius of the ball, in spacings.
const REACH = 2.0;

/// How much a neighbour `away` spacings away adds to the density: Wendland's kernel, which keeps particles from pairing up.
fn weight(away: f32) -> f32 {
    let left = saturate(1.0 - away / REACH);
    return NORMALISER * left * left * left * left * (5.0 - 4.0 * left);
}

/// How that grows as the particle moves by one spacing. `toward` leads to the neighbour, in spacings.
fn weight_slope(toward: vec3f) -> vec3f {
    let left = saturate(1.0 - length(toward) / REACH);
    return toward * (NORMALISER * 20.0 / (REACH * REACH)) * left * left * left;
}

// Makes the weights of a cubic lattice add up to 1.
const NORMALISER = 0.4041;

/// What a wall `gap` spacings away adds to the density, as if it were full of liquid, and how that falls with the gap.
fn wall(gap: f32) -> vec2f {
    let left = saturate(1.0 - gap / 1.2);
    return vec2f(0.5 * left * left, left / 1.2);
}
