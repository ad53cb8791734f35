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

/// The mass that a contact adds for each `radius` of overlap, in particle masses.
const STIFFNESS = 100.0;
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
    // A link that is bent around another presses on it with about its tension, however light it is.
    let loaded_mass = mass + max(own.tension, other.tension) * Engine.dt * Engine.dt / radius;
    let stiffness = (1.0 - shares.x) * loaded_mass * (1.0 + STIFFNESS * overlap / radius);
    let sliding = motion - normal * dot(motion, normal);
    let grip = stiffness * min(1.0, friction * overlap / max(length(sliding), 1e-20));
    // Ropes that already overlap are separated gradually.
    let parting = min(overlap, max(-dot(motion, normal), 0.0) + 0.25 * radius);
    stiffness_sum += symmetric::identity(grip) + symmetric::outer(normal, stiffness - grip);
    push += 0.5 * (normal * stiffness * parting - sliding * grip);
}

/// Whether at most `most` links lead from this particle to either end of another link of its chain. That link ends at
/// the index `end`.
fn is_near_along_rope(end: u32, most: u32) -> bool {
    var own = Particle.link_index;
    if !Chain.is_tree {
        return select(own - end, end - 1u - own, end > own) <= most;
    }
    // A parent has a lower index than its children, so the higher of the two climbs until they meet.
    let root = Particle.id - own;
    var other = end;
    var links = 0u;
    while own != other && links <= most {
        let higher = max(own, other);
        links += u32(higher != end);
        other = min(own, other);
        own = others[root + higher].parent_index;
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
    let reach = 2.0 * (radius + longest + length(to_child.start_motion));

    stiffness_sum = mat3x3f();
    push = vec3f();
    var near = others.near(was + to_child.start_motion, reach);
    while others.next(&near) && radius > 0.0 {
        let id = near.id;
        let index = others[id].link_index;
        let is_same_rope = others.is_own && id - index == Particle.id - Particle.link_index;
        if index == 0u || others[id].link_broken || (is_same_rope && is_near_along_rope(index, too_near)) {
            continue;
        }
        let parent = id - index + others[id].parent_index;
        let other = link_between(others[parent].previous_position, others[parent].position, others[id].previous_position, near.position, others[id].link_tension);
        let mass = min(Particle.mass, others[parent].mass);
        if Parent.exists {
            collide(to_parent, other, mass);
        }
        if Child.exists {
            collide(to_child, other, mass);
        }
    }
    added_mass::add_spring(stiffness_sum, push);
}
