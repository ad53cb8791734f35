//! What `rope_solver` knows about each particle during a substep.
//!
//! It works in displacements from `previous_position`, which keep their precision far from the origin, and in
//! impulses p = dt² × force. A particle that the links push by p moves by `rope_free + rope_yields * p`.

import symmetric;

/// In the link from this particle to the next, as dt² × force. Starting from the last one is what makes one round enough.
var<particle> rope_tension: f32;
/// What `rope_collision` adds to the mass, along the directions in which other ropes touch the particle.
var<particle> contact_mass: symmetric::Matrix;

/// In m/s. Anything faster is a glitch, and would tear the linearisation apart.
const SPEED_LIMIT = 50.0;

/// Where it would go without links or colliders.
@transient var<particle> rope_predicted: vec3f;
/// Where it would go without links.
@transient var<particle> rope_free: vec3f;
/// Its inverse mass, which is 0 for a pin, and nearly 0 along the normal of a surface that it touches.
@transient var<particle> rope_yields: symmetric::Matrix;
/// The best guess so far.
@transient var<particle> rope_moved: vec3f;

fn mass_of(i: u32) -> f32 {
    return max(Chain[i].mass, 1e-9);
}

/// The inverse of its mass, with `extra` added in every direction.
fn inverse_mass(i: u32, extra: f32) -> mat3x3f {
    let mass = symmetric::unpack(Chain[i].contact_mass) + symmetric::identity(mass_of(i) + extra);
    return symmetric::inverse(mass) * f32(!Chain[i].pinned);
}

fn predict() {
    let limit = SPEED_LIMIT * Engine.dt;
    for (var i = 0u; i < Chain.count; i++) {
        let wanted = Chain[i].position - Chain[i].previous_position;
        let allowed = wanted * select(limit / max(length(wanted), limit), 1.0, Chain[i].pinned);
        Chain[i].rope_predicted = allowed;
        Chain[i].rope_free = allowed;
        Chain[i].rope_moved = allowed;
        Chain[i].rope_yields = symmetric::pack(inverse_mass(i, 0.0));
    }
}

/// Set once a solve has given up on forces, and only mends lengths and contacts.
var<private> is_mending: bool;

/// Takes the best guess as the new prediction. A rope that is driven end first into something has to buckle, and
/// Newton's method is slow to find which way. From close by, with no momentum behind it, it is quick.
fn start_mending() {
    is_mending = true;
    for (var i = 0u; i < Chain.count; i++) {
        Chain[i].rope_predicted = Chain[i].rope_moved;
        Chain[i].rope_free = Chain[i].rope_moved;
    }
}

/// The link from particle i to the next, if the two were displaced like this.
fn link(i: u32, displacement: vec3f, next_displacement: vec3f) -> vec3f {
    return (Chain[i + 1u].previous_position - Chain[i].previous_position) + (next_displacement - displacement);
}

/// By their bits, since a compiler may assume that floats are finite.
fn is_sane(values: vec4f) -> bool {
    return all((bitcast<vec4u>(values) & vec4u(0x7fffffffu)) < vec4u(bitcast<u32>(1e18f)));
}

/// A rope that started out of shape is put right without gaining speed from it.
fn commit(was_in_shape: bool) {
    // A solve that has broken down is thrown away. A NaN that came in goes on, to be reported as a fault.
    var is_sound = true;
    for (var i = 0u; i < Chain.count; i++) {
        is_sound &= is_sane(vec4f(Chain[i].rope_moved, Chain[i].rope_tension));
    }
    for (var i = 0u; i < Chain.count; i++) {
        Chain[i].rope_tension = select(0.0, Chain[i].rope_tension, is_sound);
        if !Chain[i].pinned {
            let wanted = Chain[i].position - Chain[i].previous_position;
            let displacement = select(0.5 * wanted, Chain[i].rope_moved, is_sound);
            let motion = select(wanted, displacement, was_in_shape || length(displacement) < length(wanted));
            Chain[i].position = Chain[i].previous_position + displacement;
            Chain[i].previous_position += displacement - motion;
            Chain[i].velocity = motion / Engine.dt;
        }
    }
}
