//! The equations of `rope_solver`: each link keeps its length, and each joint resists bending.
//!
//! Link j has the direction n, the rest length l and the tension λ. It has two unknowns: p, the impulse that the link
//! applies to its first particle, and δ, the link's final deviation from l·n. W is a particle's inverse mass, and d is
//! the link vector that would result if the particles moved without link impulses:
//!
//!     (Wⱼ + Wⱼ₊₁) pⱼ − Wⱼ pⱼ₋₁ − Wⱼ₊₁ pⱼ₊₁ + δⱼ = dⱼ − l nⱼ
//!     pⱼ = n nᵀ δⱼ / α + γ δⱼ + kⱼ (linkⱼ − linkⱼ₋₁) + kⱼ₊₁ (linkⱼ − linkⱼ₊₁)
//!
//! α is a tiny compliance, and k is a joint's stiffness. γ = λ / l is the geometric stiffness: a taut link resists
//! rotation. Without γ, a light rope under a heavy weight would zigzag.

import rope_state;
import rope_system;
import symmetric;

/// The axial stiffness EA, in multiples of the rope's weight. A little stretch keeps a rope between two pins solvable.
const STRENGTH = 1.6e6;
/// The Newton iterations stop when each link's length error is below this fraction of its rest length.
const TOLERANCE = 1e-3;
/// A link that starts with a larger relative length error was spawned wrongly, or the rope's `length` was changed.
const OUT_OF_SHAPE = 0.02;
const LINKS = Chain.count - 1u;

struct Rod {
    stiffness: f32,
    taper: f32,
    /// Zero if the root rotates freely.
    root_direction: vec3f,
}

@transient var<particle> rope_rest_length: f32;
@transient var<particle> rope_direction: vec3f;
var<private> compliance: f32;

/// Sets the rest lengths, directions and compliance. Returns whether all links start near their rest length.
fn prepare(rope_length: f32) -> bool {
    var is_in_shape = true;
    let even = max(rope_length, 1e-6) / f32(max(LINKS, 1u));
    var weight = 0.0;
    var last_pin = Chain.count;
    for (var i = 0u; i < Chain.count; i++) {
        weight += 9.81 * rope_state::mass_of(i);
        Chain[i].rope_rest_length = even;
        if Chain[i].pinned {
            // If two pins are too far apart, lengthen the links between them.
            let span = distance(Chain[i].position, Chain[min(last_pin, i)].position);
            for (var j = last_pin; j < i; j++) {
                Chain[j].rope_rest_length = max(even, span / (1.0001 * f32(i - last_pin)));
            }
            last_pin = i;
        }
        if i < LINKS {
            aim(i);
            is_in_shape &= abs(length(rope_state::link(i, vec3f(), vec3f())) - even) < OUT_OF_SHAPE * even;
        }
    }
    compliance = even / (STRENGTH * weight * Engine.dt * Engine.dt);
    return is_in_shape;
}

/// Sets a link's direction from the current estimate of the positions, and returns the link's length in that estimate.
fn aim(j: u32) -> f32 {
    let link = rope_state::link(j, Chain[j].rope_moved, Chain[j + 1u].rope_moved);
    Chain[j].rope_direction = select(vec3f(0.0, -1.0, 0.0), normalize(link), dot(link, link) > 1e-20);
    return length(link);
}

/// The stiffness k of the joint at particle i. A clamped root acts as a ghost link half a link away, so it counts
/// twice.
fn joint_stiffness(rod: Rod, i: u32) -> f32 {
    let thickness = 1.0 - saturate(rod.taper) * f32(i) / f32(max(LINKS, 1u));
    let weight = select(f32(i < LINKS), 2.0 * dot(rod.root_direction, rod.root_direction), i == 0u);
    let l = Chain[i].rope_rest_length;
    return weight * rod.stiffness * (thickness * thickness) * (thickness * thickness) * Engine.dt * Engine.dt / (l * l * l);
}

/// A link's equations, without bending.
fn row(j: u32) -> rope_system::Row {
    let n = Chain[j].rope_direction;
    let l = Chain[j].rope_rest_length;
    // A slack link still gets a little γ, or its row could not be inverted.
    let slackest = 0.01 / (1.0 / rope_state::mass_of(j) + 1.0 / rope_state::mass_of(j + 1u));
    var row = rope_system::Row();
    row.first = symmetric::unpack(Chain[j].rope_yields);
    row.second = symmetric::unpack(Chain[j + 1u].rope_yields);
    row.direction = n;
    row.compliance = compliance;
    row.turning = max(abs(Chain[j].rope_tension) / l, slackest);
    row.stretch = rope_state::link(j, Chain[j].rope_free, Chain[j + 1u].rope_free) - l * n;
    return row;
}

/// Finds the links' impulses for a rope that bends freely.
fn solve_rope() {
    rope_system::start();
    for (var j = 0u; j < LINKS; j++) {
        rope_system::eliminate_rope(j, row(j));
    }
    var next = vec3f();
    for (var i = LINKS; i > 0u; i--) {
        next = rope_system::substitute_rope(i - 1u, symmetric::unpack(Chain[i].rope_yields) * next);
    }
}

/// Finds the links' impulses for a rope that resists bending.
fn solve_rod(rod: Rod) {
    rope_system::start();
    var before = rod.root_direction;
    for (var j = 0u; j < LINKS; j++) {
        var row = row(j);
        let next_joint = joint_stiffness(rod, j + 1u);
        let after = Chain[j + 1u].rope_direction;
        row.joint = joint_stiffness(rod, j);
        row.turning += row.joint + next_joint;
        row.bend = Chain[j].rope_rest_length * (row.joint * (row.direction - before) + next_joint * (row.direction - after));
        rope_system::eliminate_rod(j, row);
        before = row.direction;
    }
    var next = rope_system::Unknowns();
    for (var i = LINKS; i > 0u; i--) {
        let moves = symmetric::unpack(Chain[i].rope_yields) * next.impulse;
        next = rope_system::substitute_rod(i - 1u, moves, joint_stiffness(rod, i) * next.deflection);
    }
}

/// The net impulse that a particle receives from its two links.
fn impulse_on(i: u32) -> vec3f {
    return Chain[i].rope_impulse - select(Chain[i - 1u].rope_impulse, vec3f(), i == 0u);
}

/// Moves the particles by the impulses, which ends one Newton iteration. Returns whether every link's length is within
/// the tolerance.
fn apply_impulses() -> bool {
    var is_settled = true;
    for (var i = 0u; i < Chain.count; i++) {
        Chain[i].rope_moved = Chain[i].rope_free + symmetric::unpack(Chain[i].rope_yields) * impulse_on(i);
        if i > 0u {
            let j = i - 1u;
            let tension = dot(Chain[j].rope_direction, Chain[j].rope_impulse);
            let l = Chain[j].rope_rest_length;
            Chain[j].rope_tension = select(tension, max(Chain[j].rope_tension, 0.0), rope_state::is_mending);
            is_settled &= abs(aim(j) - l - compliance * tension) < TOLERANCE * l;
        }
    }
    return is_settled;
}
