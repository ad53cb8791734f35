//! What the liquid modules share. Each particle stands for a cube of liquid, smeared over a ball of twice its side.

/// The liquid's density here, as a share of its density at rest.
var<particle> density: f32 = 1.0;
/// How far the particle pushes its neighbours to get back to that.
var<particle> pressure: f32;
/// The move that the walls and the viscosity ask for.
var<particle> nudge: vec3f;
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

/// The colliders count as full of liquid. This gives what they add to the density in w, and its slope in xyz.
/// It looks from eight points around the particle, so that both walls of a corner count.
fn walls(position: vec3f, spacing: f32) -> vec4f {
    var sum = vec4f();
    let is_near = scene_distance(position) < 1.5 * spacing;
    for (var corner = 0u; corner < 8u && is_near; corner++) {
        let offset = select(vec3f(-0.45), vec3f(0.45), (vec3u(corner) & vec3u(1u, 2u, 4u)) != vec3u());
        let surface = scene_surface(position + offset * spacing);
        let depth = saturate(0.5 - surface.w / (1.1 * spacing));
        sum += vec4f(-surface.xyz * 6.0 * depth * (1.0 - depth) / 1.1, smoothstep(0.0, 1.0, depth));
    }
    return sum / 8.0;
}
