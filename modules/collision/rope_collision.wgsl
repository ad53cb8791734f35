//! Keeps ropes and rods from passing through themselves and each other. Put it in its own stage, before the solver's.
//!
//! Links are capsules. When two links are about to overlap, a spring pushes each link out by half of the overlap. The
//! spring gets stiffer as the overlap and the links' tension grow. Its stiffness is stored in `contact_mass`, so that the
//! solver cannot simply undo the push. Set the emitter's `cell_size` to about twice a link's length plus `radius`.

import added_mass;
import geometry;
import symmetric;

/// The ropes to collide with. To collide two emitters, add this module to both, each with the other emitter's name.
var<input> others: Reader;
/// Half the thickness of a rope.
@range(0.0, 0.5) @unit("m") var<input> radius: f32 = 0.02;
/// The Coulomb friction coefficient between ropes.
@range(0.0, 2.0) @unit("factor") var<input> friction: f32 = 0.3;
/// The longest link of `others`. Give it if that is longer than their first link, and than this rope's own links.
@range(0.0, 2.0) @unit("m") var<input> longest_link: f32 = 0.0;

/// `rope_solver` and `rod_solver` write it.
var<particle> rope_last_motion: vec3f;
/// The mass that a contact adds for each `radius` of overlap, in particle masses.
const STIFFNESS = 100.0;
/// Likewise for links under tension, in multiples of dt² × tension / `radius`.
const PRESSURE = 20.0;
/// In m/s, as in the solvers.
const SPEED_LIMIT = 50.0;

/// A link: the previous positions of its ends, and how far each end is about to move.
struct Link {
    start: vec3f,
    end: vec3f,
    start_motion: vec3f,
    end_motion: vec3f,
    tension: f32,
}

var<private> stiffness_sum: mat3x3f;
var<private> push: vec3f;

fn link_between(was: vec3f, is: vec3f, other_was: vec3f, other_is: vec3f, tension: f32) -> Link {
    let limit = SPEED_LIMIT * Engine.dt;
    return Link(was, other_was, geometry::limited(is - was, limit), geometry::limited(other_is - other_was, limit), abs(tension));
}

/// The closest points of two links, as a fraction along each link.
fn closest_shares(a: Link, b: Link) -> vec2f {
    let u = a.end - a.start;
    let v = b.end - b.start;
    let apart = b.start - a.start;
    let across = cross(u, v);
    let is_parallel = dot(across, across) <= 1e-4 * dot(u, u) * dot(v, v);
    let guess = select(saturate(dot(cross(apart, v), across) / dot(across, across)), 0.0, is_parallel);
    let on_b = saturate(dot(u * guess - apart, v) / max(dot(v, v), 1e-20));
    return vec2f(saturate(dot(apart + v * on_b, u) / max(dot(u, u), 1e-20)), on_b);
}

/// Accumulates the contact between two links. The link `own` starts at this particle.
fn collide(own: Link, other: Link, mass: f32) {
    // The normal comes from the positions before the move, so it stays correct even if the links are about to cross.
    let shares = closest_shares(own, other);
    let apart = mix(own.start, own.end, shares.x) - mix(other.start, other.end, shares.y);
    let normal = select(vec3f(0.0, 1.0, 0.0), normalize(apart), dot(apart, apart) > 1e-20);
    let motion = mix(own.start_motion, own.end_motion, shares.x) - mix(other.start_motion, other.end_motion, shares.y);
    let overlap = 2.0 * radius - dot(apart + motion, normal);
    if overlap <= 0.0 {
        return;
    }
    // Two links that are bent around each other press with about the lesser tension, however light they are.
    let loaded_mass = PRESSURE * (0.1 + overlap / radius) * min(own.tension, other.tension) * Engine.dt * Engine.dt / radius;
    let own_mass = mass * (1.0 + STIFFNESS * overlap / radius);
    let stiffness = (1.0 - shares.x) * (own_mass + loaded_mass);
    let sliding = motion - normal * dot(motion, normal);
    let grip = stiffness * min(1.0, friction * overlap / max(length(sliding), 1e-20));
    // Ropes that already overlap are separated gradually.
    let parting = min(overlap, max(-dot(motion, normal), 0.0) + 0.25 * radius);
    let added = symmetric::identity(grip) + symmetric::outer(normal, stiffness - grip);
    stiffness_sum += added;
    push += 0.5 * (normal * stiffness * parting - sliding * grip);
    // The mass that comes from tension must not have weight, or it would raise the tension, and so itself. It
    // is damped a little, or a tight knot would keep trembling.
    push -= added * (own.start_motion - 0.95 * Particle.rope_last_motion) * (loaded_mass / (own_mass + loaded_mass));
}

/// Whether at most `most` links lead from this particle to either end of another link of its chain. That link ends at
/// the `link_index` `end`, and `root` is where the chain starts among `others`.
fn is_near_along_rope(root: u32, end: u32, most: u32) -> bool {
    var own = Particle.link_index;
    if !Chain.is_tree {
        return select(own - end, end - 1u - own, end > own) <= most;
    }
    // A parent has a lower index than its children, so the higher of the two climbs until they meet.
    var other = end;
    var links = 0u;
    while own != other && links <= most {
        let higher = max(own, other);
        links += u32(higher != end);
        other = min(own, other);
        own = others.at(root + higher).parent_index;
    }
    return links <= most;
}

@after(solve_forces, pin_ends, "it needs the positions that the forces predict")
@before(rope_solver, rod_solver, rope_two_sided, "the solver has to know of the contacts, or it pulls the ropes through each other")
fn main() {
    let was = Particle.previous_position;
    let to_parent = link_between(was, Particle.position, Parent.previous_position, Parent.position, Particle.link_tension);
    let to_child = link_between(was, Particle.position, Child.previous_position, Child.position, Child.link_tension);
    let longest = max(distance(was, to_parent.end) * f32(Parent.exists), distance(was, to_child.end) * f32(Child.exists));
    // Nearby links of the same rope always overlap, so skip as many links as the rope needs to make a U-turn.
    let too_near = 2u + u32(min(3.2 * radius / max(longest, 1e-6), 1024.0));
    let first_link = distance(others.at(0).previous_position, others.at(1).previous_position) * f32(others.count > 1u && !others.at(1).link_broken);
    let reach = longest + max(max(longest, first_link), longest_link) + 2.0 * (radius + length(to_child.start_motion));

    stiffness_sum = mat3x3f();
    push = vec3f();
    var near = others.near(was + to_child.start_motion, reach);
    while others.next(&near) && radius > 0.0 {
        let end = others.index_of(near.id);
        let index = others.at(end).link_index;
        let is_same_rope = others.is_own && near.id - index == Particle.id - Particle.link_index;
        if index == 0u || others.at(end).link_broken || (is_same_rope && is_near_along_rope(end - index, index, too_near)) {
            continue;
        }
        let start = end - index + others.at(end).parent_index;
        let other = link_between(others.at(start).previous_position, others.at(start).position, others.at(end).previous_position, near.position, others.at(end).link_tension);
        let mass = min(Particle.mass, others.at(start).mass);
        if Parent.exists {
            collide(to_parent, other, mass);
        }
        if Child.exists {
            collide(to_child, other, mass);
        }
    }
    added_mass::add_spring(stiffness_sum, push);
}
