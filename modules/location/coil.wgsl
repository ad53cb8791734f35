//! Lays out a chain as a helix from `start` to `end`. With `rod_solver` it is a spring. Use about 16 links a turn for an
//! accurate stiffness, or 8 for the look alone.

import branches;
import geometry;
import noise;
import sampling;

/// The ends of the coil's axis.
@range(-10.0, 10.0) @unit("m") var<input> start: vec3f = vec3f(0.0);
/// The other end of the axis.
@range(-10.0, 10.0) @unit("m") var<input> end: vec3f = vec3f(0.0, 1.0, 0.0);
/// The distance from the axis to the wire.
@range(0.0, 1.0) @unit("m") var<input> radius: f32 = 0.1;
/// Below 0 the coil is left-handed.
@range(-40.0, 40.0) @unit("count") var<input> turns: f32 = 4.0;
/// The turns at each end in which the wire winds in to the axis, so that a load hangs straight.
@range(0.0, 2.0) @unit("count") var<input> lead: f32 = 0.0;
/// How much the radius and the pitch vary along the coil, as in a tendril or a curl of hair.
@range(0.0, 1.0) @unit("share") var<input> irregularity: f32 = 0.0;
/// Irregular coils of one seed are alike. If not given, each chain has its own.
@range(0.0, 100.0) @unit("index") var<input> seed: u32 = 0u;

fn main() {
    let along = Particle.link_order;
    let chosen = select(branches::random_seed(), seed, given(seed));
    let chance = irregularity * noise::vector(vec3f(0.7 * turns * along, f32(chosen % 1024u), f32(chosen / 1024u % 1024u)));
    let to_end = abs(turns) * min(along, 1.0 - along);
    let eased = select(1.0, sin(radians(90.0) * saturate(to_end / lead)), lead > 0.0);
    let around = geometry::cos_sin(sampling::TAU * (fract(turns * along) + 0.5 * chance.x));
    let across = sampling::basis(end - start) * vec3f(around, 0.0);
    Particle.position += mix(start, end, along) + across * radius * eased * (1.0 + 0.7 * chance.y);
}
