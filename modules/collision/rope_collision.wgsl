//! Keeps ropes from passing through themselves and each other. Put it in its own stage, before the solver's stage.
//!
//! Links are capsules. When two links are about to overlap, a spring pushes each link out by half of the overlap. The
//! spring gets stiffer as the overlap grows. Its stiffness is stored in `contact_mass`, so that `rope_solver` or
//! `rope_two_sided` cannot simply undo the push. Set the emitter's `cell_size` to about twice a link's length plus
//! `radius`.

import symmetric;

/// The ropes to collide with. To collide two emitters, add this module to both, each with the other emitter's name.
var<input> others: Reader;
/// Half the thickness of a rope.
@range(0.0, 0.5) @unit("m") var<input> radius: f32 = 0.02;
/// The Coulomb friction coefficient between ropes.
@range(0.0, 2.0) @unit("factor") var<input> friction: f32 = 0.3;

var<particle> contact_mass: symmetric::Matrix;
/// The pass in which `contact_mass` was last reset. This lets several `rope_collision` items accumulate their contacts.
var<particle> contact_pass: u32;

/// The mass that a contact adds for each `radius` of overlap, in particle masses.
const STIFFNESS = 100.0;

/// A link: the previous positions of its ends, and how far each end is about to move.
struct Link {
    start: vec3f,
    end: vec3f,
    start_motion: vec3f,
    end_motion: vec3f,
}

var<private> added_mass: mat3x3f;
var<private> push: vec3f;

fn link_between(was: vec3f, is: vec3f, other_was: vec3f, other_is: vec3f) -> Link {
    return Link(was, other_was, is - was, other_is - other_was);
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
    let stiffness = (1.0 - shares.x) * mass * (1.0 + STIFFNESS * overlap / radius);
    let sliding = motion - normal * dot(motion, normal);
    let grip = stiffness * min(1.0, friction * overlap / max(length(sliding), 1e-20));
    // Ropes that already overlap are separated gradually.
    let parting = min(overlap, max(-dot(motion, normal), 0.0) + 0.25 * radius);
    added_mass += symmetric::identity(grip) + symmetric::outer(normal, stiffness - grip);
    push += 0.5 * (normal * stiffness * parting - sliding * grip);
}

@after(solve_forces, pin_ends, "it needs the positions that the forces predict")
@before(rope_solver, rope_two_sided, "the solver has to know of the contacts, or it pulls the ropes through each other")
fn main() {
    let to_parent = link_between(Particle.previous_position, Particle.position, Parent.previous_position, Parent.position);
    let to_child = link_between(Particle.previous_position, Particle.position, Child.previous_position, Child.position);
    let longest = max(distance(to_parent.start, to_parent.end) * f32(Parent.exists), distance(to_child.start, to_child.end) * f32(Child.exists));
    // Nearby links of the same rope always overlap, so skip as many links as the rope needs to make a U-turn.
    let too_near = 2u + u32(min(3.2 * radius / max(longest, 1e-6), 1024.0));
    let reach = 2.0 * (radius + longest + length(to_child.start_motion));

    added_mass = mat3x3f();
    push = vec3f();
    var near = others.near(Particle.position, reach);
    while others.next(&near) && radius > 0.0 {
        let id = near.id;
        let is_same_rope = others.is_own && id / Chain.count == Particle.id / Chain.count;
        let gap = select(Particle.id - id - 1u, id - Particle.id, id >= Particle.id);
        if (is_same_rope && gap <= too_near) || others[id].link_order == 1.0 {
            continue;
        }
        let other = link_between(others[id].previous_position, near.position, others[id + 1u].previous_position, others[id + 1u].position);
        let mass = min(Particle.mass, others[id].mass);
        if Parent.exists {
            collide(to_parent, other, mass);
        }
        if Child.exists {
            collide(to_child, other, mass);
        }
    }

    let this_pass = Engine.step * Engine.substeps + Engine.substep;
    let earlier = symmetric::unpack(Particle.contact_mass) * f32(Particle.contact_pass == this_pass);
    Particle.contact_mass = symmetric::pack(earlier + added_mass);
    Particle.contact_pass = this_pass;
    if !Particle.pinned {
        Particle.position += symmetric::inverse(symmetric::identity(Particle.mass) + earlier + added_mass) * push;
    }
}
