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

const LINKS = Chain.count - 1u;

struct Rod {
    stiffness: f32,
    taper: f32,
    /// Zero if the root rotates freely.
    root_direction: vec3f,
}

/// The tension in the link from this particle to the next, as dt² × force. Each solve starts from the previous tension
/// (a warm start), which is why one Newton iteration is usually enough.
var<particle> rope_tension: f32;
@transient var<particle> rope_rest_length: f32;
@transient var<particle> rope_direction: vec3f;
var<private> compliance: f32;
/// The rest length of a link that the pins have not lengthened.
var<private> even: f32;
/// Whether all links start near their rest length.
var<private> is_in_shape: bool;

fn holds(j: u32) -> bool {
    return !Chain[j + 1u].link_broken;
}

/// Sets the rest lengths, directions and compliance.
fn prepare(rope_length: f32) {
    is_in_shape = true;
    even = max(rope_length, 1e-6) / f32(max(LINKS, 1u));
    var weight = 0.0;
    var last_pin = Chain.count;
    for (var i = 0u; i < Chain.count; i++) {
        weight += 9.81 * rope_state::mass_of(i);
        Chain[i].rope_rest_length = even;
        last_pin = select(last_pin, Chain.count, Chain[i].link_broken);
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
            let start = rope_state::link(i, i + 1u, Chain[i].rope_remainder, Chain[i + 1u].rope_remainder);
            is_in_shape &= abs(length(start) - even) < rope_state::OUT_OF_SHAPE * even || !holds(i);
        }
    }
    compliance = even / (rope_state::STRENGTH * weight * Engine.dt * Engine.dt);
}

/// Sets a link's direction from the current estimate of the positions, and returns the link's length in that estimate.
fn aim(j: u32) -> f32 {
    let link = rope_state::link(j, j + 1u, Chain[j].rope_moved, Chain[j + 1u].rope_moved);
    Chain[j].rope_direction = select(vec3f(0.0, -1.0, 0.0), normalize(link), dot(link, link) > 1e-20);
    return length(link);
}

/// The stiffness k of the joint at particle i. A clamped root acts as a ghost link half a link away, so it counts
/// twice.
fn joint_stiffness(rod: Rod, i: u32) -> f32 {
    let thickness = 1.0 - saturate(rod.taper) * f32(i) / f32(max(LINKS, 1u));
    let is_joined = f32(i < LINKS && !Chain[i].link_broken && holds(i));
    let weight = is_joined * select(1.0, 2.0 * dot(rod.root_direction, rod.root_direction), i == 0u);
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
    row.holds = f32(holds(j));
    row.direction = n;
    row.compliance = compliance;
    row.turning = max(abs(Chain[j].rope_tension) / l, slackest);
    row.stretch = rope_state::link(j, j + 1u, Chain[j].rope_free, Chain[j + 1u].rope_free) - l * n;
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

/// Moves the particles by the impulses, which ends one Newton iteration. Returns whether every link's length is within
/// the tolerance.
fn apply_impulses() -> bool {
    var is_settled = true;
    for (var i = 0u; i < Chain.count; i++) {
        let impulse = Chain[i].rope_impulse - select(Chain[i - 1u].rope_impulse, vec3f(), i == 0u);
        Chain[i].rope_net_impulse = impulse;
        Chain[i].rope_moved = Chain[i].rope_free + symmetric::unpack(Chain[i].rope_yields) * impulse;
        if i > 0u {
            let j = i - 1u;
            let tension = dot(Chain[j].rope_direction, Chain[j].rope_impulse);
            let l = Chain[j].rope_rest_length;
            Chain[j].rope_tension = select(tension, max(Chain[j].rope_tension, 0.0), rope_state::is_mending);
            is_settled &= abs(aim(j) - l - compliance * tension) < rope_state::TOLERANCE * l || !holds(j);
            // The impulse that corrects a wrong length is no load, but pins that are too far apart are one.
            let load = Chain[j].rope_tension * f32(is_in_shape) + (l - even) / compliance;
            Chain[i].link_tension = load * f32(holds(j)) / (Engine.dt * Engine.dt);
        }
    }
    return is_settled;
}

/// Writes the result. If it is not usable, the next solve starts without tension.
fn commit() {
    var is_sound = true;
    for (var i = 0u; i < Chain.count; i++) {
        is_sound &= rope_state::is_sane(vec4f(Chain[i].rope_moved, Chain[i].rope_tension));
    }
    for (var i = 0u; i < Chain.count && !is_sound; i++) {
        Chain[i].rope_tension = 0.0;
        Chain[i].link_tension = 0.0;
    }
    rope_state::commit(is_in_shape, is_sound);
}
