//! The per-particle state of `rope_solver` and `rod_solver` during a substep.
//!
//! The solvers work with displacements from `previous_position`, which keep their precision far from the origin, and
//! with impulses p = dt² × force. If the links apply p to a particle, it moves by `rope_free + rope_yields * p`.

import geometry;
import symmetric;

/// The mass that collisions between ropes, and ties, add to the particle.
var<particle> contact_mass: symmetric::Matrix;
/// What rounding has dropped from `position`. Without it, a slow swing would freeze far from the origin.
var<particle> rope_remainder: vec3f;
/// The particle's motion in the latest substep.
var<particle> rope_last_motion: vec3f;
/// The part of this substep's motion that `position` does not show, for `accurate_velocity`.
@transient(substep) var<particle> rope_lost_motion: vec3f;

/// In m/s. A higher speed would invalidate the linearisation.
const SPEED_LIMIT = 50.0;
/// The axial stiffness EA, in multiples of the rope's weight. A little stretch keeps a rope between two pins solvable.
const STRENGTH = 1.6e6;
/// The Newton iterations stop when each link's length error is below this fraction of its rest length.
const TOLERANCE = 1e-3;
/// A link that starts with a larger relative length error was spawned wrongly, or the rope's `length` was changed.
const OUT_OF_SHAPE = 0.02;
/// The limit on Newton iterations; one is usually enough. Long chains get fewer, to stay within the loop budget.
const MOST_ROUNDS = clamp(4000u / Chain.count, 1u, 16u);

/// The particle's displacement without links or colliders.
@transient var<particle> rope_predicted: vec3f;
/// The particle's displacement with colliders but without links.
@transient var<particle> rope_free: vec3f;
/// The particle's inverse mass: 0 for a pin, and nearly 0 along the normal of a surface that the particle touches.
@transient var<particle> rope_yields: symmetric::Matrix;
/// The current estimate of the particle's displacement.
@transient var<particle> rope_moved: vec3f;
/// The sum of the links' impulses on the particle, in that estimate.
@transient var<particle> rope_net_impulse: vec3f;
/// Above 1 for a particle that a force would take over the speed limit. It counts as that much heavier instead, so the
/// links still feel the whole force.
@transient var<particle> rope_speeding: f32;

/// The particle that i is linked to. Without a link, i itself.
fn parent_of(i: u32) -> u32 {
    return select(Chain[i].parent_index, i, Chain[i].link_broken);
}

fn mass_of(i: u32) -> f32 {
    return max(Chain[i].mass, 1e-9);
}

/// Particle i's mass in each direction.
fn mass_matrix(i: u32) -> mat3x3f {
    return (symmetric::unpack(Chain[i].contact_mass) + symmetric::identity(mass_of(i))) * Chain[i].rope_speeding;
}

/// The inverse of particle i's mass, after adding `extra` mass in every direction.
fn inverse_mass(i: u32, extra: f32) -> mat3x3f {
    return symmetric::inverse(mass_matrix(i) + symmetric::identity(extra)) * f32(!Chain[i].pinned);
}

/// How far the earlier modules have moved the particle. The velocity says it more precisely, if it agrees.
fn wanted_motion(i: u32) -> vec3f {
    let rounded = Chain[i].position - Chain[i].previous_position;
    let exact = Chain[i].velocity * Engine.dt;
    return select(rounded, exact, (abs(rounded - exact) <= 0x1p-22 * abs(Chain[i].position)) & vec3(!Chain[i].pinned));
}

/// Starts particle i's substep, and returns its predicted displacement.
fn predict(i: u32) -> vec3f {
    let wanted = wanted_motion(i);
    let limit = SPEED_LIMIT * Engine.dt;
    let coasting = geometry::limited(Chain[i].rope_last_motion, 0.9 * limit);
    let is_too_fast = length(wanted) > limit && !Chain[i].pinned;
    let speeding = select(1.0, distance(wanted, coasting) / (limit - length(coasting)), is_too_fast);
    let predicted = select(wanted, coasting + (wanted - coasting) / speeding, is_too_fast) + Chain[i].rope_remainder * f32(!Chain[i].pinned);
    Chain[i].rope_speeding = speeding;
    Chain[i].rope_predicted = predicted;
    Chain[i].rope_moved = predicted;
    return predicted;
}

/// Lets particle i move as predicted, with nothing touching it.
fn set_free(i: u32) {
    Chain[i].rope_free = Chain[i].rope_predicted;
    Chain[i].rope_yields = symmetric::pack(inverse_mass(i, 0.0));
}

/// The Newton iterations so far.
var<private> rounds: u32;
/// True once the solve has stopped computing forces, and only corrects link lengths and contacts.
var<private> is_mending: bool;

/// Counts a Newton iteration. If the links are slow to settle, the current estimate becomes the new prediction. A rope
/// that is pushed end first into a collider has to buckle, and Newton's method is slow to find the direction. It
/// converges quickly from a nearby estimate with no momentum.
fn count_round(are_links_settled: bool) {
    if !are_links_settled && rounds >= MOST_ROUNDS / 2u {
        is_mending = true;
        for (var i = 0u; i < Chain.count; i++) {
            Chain[i].rope_predicted = Chain[i].rope_moved;
            Chain[i].rope_free = Chain[i].rope_moved;
        }
    }
    rounds++;
}

/// Whether the Newton iterations end here.
fn is_last_round(is_settled: bool) -> bool {
    return is_settled || rounds == MOST_ROUNDS;
}
/// The vector from one particle to another, after the given displacements.
fn link(first: u32, second: u32, first_displacement: vec3f, second_displacement: vec3f) -> vec3f {
    return (Chain[second].previous_position - Chain[first].previous_position) + (second_displacement - first_displacement);
}

/// Whether all values are finite and below 1e18 in magnitude. Tests the bits, since a compiler may assume that floats
/// are finite.
fn is_sane(values: vec4f) -> bool {
    return all((bitcast<vec4u>(values) & vec4u(0x7fffffffu)) < vec4u(bitcast<u32>(1e18f)));
}

/// Writes the positions and velocities. A rope that started with wrong link lengths is corrected without gaining speed.
/// If the solve diverged, its result is discarded. A NaN in the input is passed on, so that it is reported as a fault.
fn commit(was_in_shape: bool, is_sound: bool) {
    for (var i = 0u; i < Chain.count; i++) {
        if !Chain[i].pinned {
            let wanted = Chain[i].position - Chain[i].previous_position;
            let displacement = select(0.5 * wanted, Chain[i].rope_moved, is_sound);
            let solved = displacement - Chain[i].rope_remainder;
            let is_physical = was_in_shape || length(solved) < length(wanted);
            let motion = select(wanted, solved, is_physical);
            Chain[i].position = Chain[i].previous_position + displacement;
            Chain[i].previous_position += solved - motion;
            Chain[i].velocity = motion / Engine.dt;
            Chain[i].rope_last_motion = motion;
        }
    }
    // A loop of its own, so that no compiler simplifies (a + b) - a to b.
    for (var i = 0u; i < Chain.count; i++) {
        let shown = Chain[i].position - Chain[i].previous_position;
        let lost = select(Chain[i].rope_last_motion - shown, -Chain[i].rope_remainder, Chain[i].pinned);
        Chain[i].rope_lost_motion = lost * f32(!Chain[i].pinned);
        Chain[i].rope_remainder += lost;
    }
}
