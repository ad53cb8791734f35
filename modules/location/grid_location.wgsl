//! Adds a point of a regular lattice to the position. Particles, or chains, fill the lattice in order of birth: along
//! x, then z, then y.

/// The centre of the lattice.
@range(-10.0, 10.0) @unit("m") var<input> center: vec3f = vec3f(0.0);
/// The number of points along each axis.
@range(1, 100) @unit("count") var<input> count: vec3u = vec3u(10u, 1u, 10u);
/// The distance between neighbouring points.
@range(0.0, 1.0) @unit("m") var<input> spacing: f32 = 0.1;
/// The size of each point's random offset, as a fraction of the spacing.
@range(0.0, 1.0) @unit("share") var<input> jitter: f32 = 0.0;

fn main() {
    let sides = max(count, vec3u(1u));
    let index = Particle.id / Engine.links;
    let point = vec3u(index, index / (sides.x * sides.z), index / sides.x) % sides;
    let stray = vec3f(chain_random(0x67726978u), chain_random(0x67726979u), chain_random(0x6772697au)) - 0.5;
    Particle.position += center + (vec3f(point) - 0.5 * vec3f(sides - 1u) + stray * jitter) * spacing;
}
