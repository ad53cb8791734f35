//! The per-particle state of `rope_solver` during a substep.
//!
//! The solver works with displacements from `previous_position`, which keep their precision far from the origin, and
//! with impulses p = dt² × force. If the links apply p to a particle, it moves by `rope_free + rope_yields * p`.

import symmetric;

/// The tension in the link from this particle to the next, as dt² × force. Each solve starts from the previous tension
/// (a warm start), which is why one Newton iteration is usually enough.
var<particle> rope_tension: f32;
/// The mass that `rope_collision` adds, along the directions in which other ropes touch the particle.
var<particle> contact_mass: symmetric::Matrix;

/// In m/s. A higher speed is treated as a glitch and clamped, because it would invalidate the linearisation.
const SPEED_LIMIT = 50.0;

/// The particle's displacement without links or colliders.
@transient var<particle> rope_predicted: vec3f;
/// The particle's displacement with colliders but without links.
@transient var<particle> rope_free: vec3f;
/// The particle's inverse mass: 0 for a pin, and nearly 0 along the normal of a surface that the particle touches.
@transient var<particle> rope_yields: symmetric::Matrix;
/// The current estimate of the particle's displacement.
@transient var<particle> rope_moved: vec3f;

fn mass_of(i: u32) -> f32 {
    return max(Chain[i].mass, 1e-9);
}

/// The inverse of particle i's mass, after adding `extra` mass in every direction.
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

/// True once the solve has stopped computing forces, and only corrects link lengths and contacts.
var<private> is_mending: bool;

/// Uses the current estimate as the new prediction. A rope that is pushed end first into a collider has to buckle, and
/// Newton's method is slow to find the direction. It converges quickly from a nearby estimate with no momentum.
fn start_mending() {
    is_mending = true;
    for (var i = 0u; i < Chain.count; i++) {
        Chain[i].rope_predicted = Chain[i].rope_moved;
        Chain[i].rope_free = Chain[i].rope_moved;
    }
}

/// The vector from particle i to the next particle, after the given displacements.
fn link(i: u32, displacement: vec3f, next_displacement: vec3f) -> vec3f {
    return (Chain[i + 1u].previous_position - Chain[i].previous_position) + (next_displacement - displacement);
}

/// Whether all values are finite and below 1e18 in magnitude. Tests the bits, since a compiler may assume that floats
/// are finite.
fn is_sane(values: vec4f) -> bool {
    return all((bitcast<vec4u>(values) & vec4u(0x7fffffffu)) < vec4u(bitcast<u32>(1e18f)));
}

/// Writes the positions and velocities. A rope that started with wrong link lengths is corrected without gaining speed.
fn commit(was_in_shape: bool) {
    // Discard the result if the solve diverged. A NaN in the input is passed on, so that it is reported as a fault.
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
