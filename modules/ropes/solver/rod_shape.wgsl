//! The rest shape of a rod: each link's length, and its rotation relative to its parent's link.

import geometry;
import quaternion;
import rod_controls;

/// A link never shrinks below this fraction of its length at birth.
const LEAST_GROWTH = 1e-3;
/// In metres. A shorter link counts as this long.
const SHORTEST = 1e-5;

/// The link's length at birth. On the root, the mean of all links; 0 until the shape has been recorded.
var<particle> rod_birth_length: f32;
/// The link's `orientation` in the frame of its parent's, at rest.
var<particle> rod_rest: vec4f = vec4f(0.0, 0.0, 0.0, 1.0);
/// The link's rest length in the latest substep.
var<particle> rod_length: f32;

fn mean_length() -> f32 {
    return Chain[0].rod_birth_length;
}

fn grown_length(i: u32) -> f32 {
    // Linear all the way, so that a winch keeps its speed as a link runs out.
    let growth = max(Chain[i].rod_growth, 0.0);
    return Chain[i].rod_birth_length * (growth + LEAST_GROWTH * (1.0 - growth));
}

/// The direction of the link that has the frame `q`.
fn axis_of(q: vec4f) -> vec3f {
    return vec3f(2.0 * (q.x * q.z + q.w * q.y), 2.0 * (q.y * q.z - q.w * q.x), 1.0 - 2.0 * (q.x * q.x + q.y * q.y));
}

/// The rotation about `turn` by its length, for angles of up to about a radian.
fn small_rotation(turn: vec3f) -> vec4f {
    return normalize(vec4f(turn * (0.5 + dot(turn, turn) / 24.0), 1.0));
}

/// The frame that link i would have without any load, given its parent's.
fn rest_frame(i: u32, parent_frame: vec4f) -> vec4f {
    let curl = small_rotation(Chain[i].rod_curl * Chain[i].rod_length);
    // Short links turn less, so that a growing tip follows the finished curve. The root's own frame is arbitrary.
    let rest = Chain[i].rod_rest;
    let parent = Chain[i].parent_index;
    let grown = select(saturate(0.5 * (Chain[parent].rod_growth + Chain[i].rod_growth)), 1.0, parent == 0u);
    let turn = normalize(mix(quaternion::IDENTITY, select(rest, -rest, rest.w < 0.0), grown));
    return quaternion::multiply(parent_frame, quaternion::multiply(turn, curl));
}

/// `frame`, turned by the shortest way until its z points along `direction`.
fn aimed(frame: vec4f, direction: vec3f) -> vec4f {
    // Near half a turn the first rotation is imprecise, so a second one corrects it.
    let rough = quaternion::multiply(quaternion::between(axis_of(frame), direction), frame);
    return normalize(quaternion::multiply(quaternion::between(axis_of(rough), direction), rough));
}

/// In a chain's first substep, takes its shape as the rest shape. The frames follow the root's without twist.
fn record_at_birth() {
    if mean_length() > 0.0 {
        return;
    }
    let given_frame = Chain[0].orientation;
    Chain[0].orientation = select(quaternion::IDENTITY, normalize(given_frame), dot(given_frame, given_frame) > 1e-12);
    var total = 0.0;
    var is_grown = true;
    for (var i = 1u; i < Chain.count; i++) {
        let parent = Chain[i].parent_index;
        let link = Chain[i].previous_position - Chain[parent].previous_position;
        let frame = aimed(Chain[parent].orientation, link);
        Chain[i].orientation = frame;
        Chain[i].rod_rest = quaternion::multiply(quaternion::inverse(Chain[parent].orientation), frame);
        Chain[i].rod_birth_length = max(length(link), SHORTEST);
        Chain[i].rod_length = grown_length(i);
        total += length(link);
        is_grown &= Chain[i].rod_growth == 1.0;
    }
    Chain[0].rod_birth_length = max(total / f32(max(Chain.count - 1u, 1u)), SHORTEST);
    if !is_grown {
        apply_growth();
    }
}

/// How far `apply_growth` has moved the particle.
@transient var<particle> rod_shift: vec3f;

/// Moves the particles of a rod that is born partly grown to where they belong, without giving them any speed.
fn apply_growth() {
    for (var i = 1u; i < Chain.count; i++) {
        let parent = Chain[i].parent_index;
        let born = axis_of(Chain[i].orientation) * Chain[i].rod_birth_length;
        Chain[i].orientation = rest_frame(i, Chain[parent].orientation);
        let grown = axis_of(Chain[i].orientation) * Chain[i].rod_length;
        let shift = (Chain[parent].rod_shift + grown - born) * f32(!Chain[i].pinned);
        Chain[i].rod_shift = shift;
        Chain[i].position += shift;
        Chain[i].previous_position += shift;
    }
}

/// The rest shape for `rope_solver`: straight, with equal links. `root_direction` is zero if the root turns freely.
fn straighten(link: f32, taper: f32, root_direction: vec3f) {
    let first_link = (Chain[1].previous_position - Chain[0].previous_position) * f32(mean_length() == 0.0);
    Chain[0].orientation = aimed(Chain[0].orientation, geometry::direction_or(root_direction, first_link));
    record_at_birth();
    for (var i = 0u; i < Chain.count; i++) {
        let thinner = Chain[Chain[i].parent_index].rod_thickness - saturate(taper) / f32(max(Chain.count - 1u, 1u));
        Chain[i].rod_thickness = select(thinner, 1.0, i == 0u);
        Chain[i].rod_birth_length = max(link, SHORTEST);
        Chain[i].rod_length = grown_length(i);
        Chain[i].rod_rest = quaternion::IDENTITY;
    }
}
