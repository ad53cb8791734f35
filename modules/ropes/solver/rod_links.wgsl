//! The equations of `rod_solver`, and one Newton iteration on them.
//!
//! The particles carry the mass. Each link is a rigid bar with a frame, which holds its two particles with the impulse
//! p = dt² × force. The joint at its start resists any rotation away from the rest shape. A particle without a link, such
//! as the root, has a frame too, to which its children are joined.

import geometry;
import quaternion;
import rod_shape;
import rod_system;
import rope_contacts;
import rope_state;
import symmetric;

/// A link's rotational inertia, across and about its axis, in multiples of m l². It only keeps a slack link solvable.
const SWING_INERTIA = 5e-3;
const TWIST_INERTIA = 1e-4;
/// The axial stiffness EA is at least this multiple of EI / l², so that a very light rod does not shear.
const SLENDERNESS = 1e4;
/// In radians. A joint that changes by more in one iteration needs another, and no first guess turns a link by more.
const LARGE_TURN = 0.3;

/// The link's force on the parent, in newtons, and its rotation in the latest substep. Each solve starts from them (a
/// warm start), which is why one Newton iteration is usually enough.
var<particle> rod_force: vec3f;
var<particle> rod_spin: vec3f;

@transient var<particle> rod_torque: vec3f;
/// The current estimate of p.
@transient var<particle> rod_impulse: vec3f;
@transient var<particle> rod_response: rod_system::Response;
/// In a tree: what a particle's later children add to its subtree, and the particle's motion for those children.
@transient var<particle> rod_branches: rod_system::Subtree;
@transient var<particle> rod_motion: rod_system::Motion;

/// The square of the integrator's time step, which turns a force into an impulse.
var<private> step_squared: f32;
/// Whether all links start near their rest length.
var<private> is_in_shape: bool;
/// 1/EI and 1/GJ, and the links' α.
var<private> softness: vec2f;
var<private> compliance: f32;
var<private> clamps_root: bool;

fn is_clamped(i: u32) -> bool {
    return Chain[i].rod_clamped || (i == 0u && clamps_root && Chain[i].pinned);
}

fn link_length(i: u32) -> f32 {
    return Chain[i].rod_length * f32(rope_state::parent_of(i) != i);
}

/// Sets the material, and makes the first guess of the frames and impulses.
fn prepare(bending: f32, twisting: f32, clamp_root: bool) {
    // A joint's matrix cannot be inverted precisely if one stiffness is far below the other.
    softness = 1.0 / max(vec2f(bending, twisting), vec2f(max(1e-4 * max(bending, twisting), 1e-12)));
    clamps_root = clamp_root;
    var weight = 0.0;
    for (var i = 0u; i < Chain.count; i++) {
        weight += 9.81 * rope_state::mass_of(i);
    }
    let mean = rod_shape::mean_length();
    compliance = mean / (max(rope_state::STRENGTH * weight, SLENDERNESS * bending / (mean * mean)) * step_squared);

    is_in_shape = true;
    for (var i = 0u; i < Chain.count; i++) {
        let parent = rope_state::parent_of(i);
        let impulse = Chain[i].rod_force * step_squared * f32(parent != i);
        let frame = Chain[i].orientation;
        let start = rope_state::link(parent, i, Chain[parent].rope_remainder, Chain[i].rope_remainder);
        let error = length(start - compliance * impulse) - link_length(i);
        is_in_shape &= abs(error) < rope_state::OUT_OF_SHAPE * max(Chain[i].rod_birth_length, mean);

        // The spin about the axis fades, because nothing else would stop it in a rod without stiffness.
        let axis = rod_shape::axis_of(frame);
        let last_spin = Chain[i].rod_spin - 0.1 * axis * dot(axis, Chain[i].rod_spin);
        let spin = geometry::limited(last_spin, LARGE_TURN) * f32(!is_clamped(i));
        Chain[i].orientation = quaternion::multiply(rod_shape::small_rotation(spin), frame);
        Chain[i].rod_spin = spin;
        Chain[i].rod_impulse = impulse;
        Chain[i].rod_length = rod_shape::grown_length(i);
    }
}

/// How far half of link i turns under a unit torque. A joint is half of each of its two links.
fn half_link_softness(i: u32, axis: vec3f) -> mat3x3f {
    let thickness = max(Chain[i].rod_thickness, 1e-2);
    let share = 0.5 * link_length(i) / (thickness * thickness * thickness * thickness);
    return symmetric::identity(share * softness.x) + symmetric::outer(axis, share * (softness.y - softness.x));
}

/// A rotation's axis times its angle. A Padé approximant stands in for `atan`, which is imprecise on some drivers.
fn rotation_vector(q: vec4f) -> vec3f {
    let quarter_tangent = select(q.xyz, -q.xyz, q.w < 0.0) / (1.0 + abs(q.w));
    let square = dot(quarter_tangent, quarter_tangent);
    return 4.0 * quarter_tangent * (15.0 + 4.0 * square) / (15.0 + 9.0 * square);
}

/// How particle i moves under `force`, with the mass of its subtree. A pin does not, and a contact lands on its surface.
fn mobility(i: u32, mass: mat3x3f, force: vec3f) -> rod_system::Mobility {
    let yields = symmetric::inverse(mass) * f32(!Chain[i].pinned);
    let shift = yields * force;
    let normal = Chain[i].rope_touch.normal;
    let along = yields * normal;
    let firmness = select(0.0, 1.0 / dot(normal, along), any(normal != vec3f()));
    let push = firmness * dot(normal, Chain[i].rope_free - Chain[i].rope_moved - shift);
    return rod_system::Mobility(yields - symmetric::outer(along, rope_contacts::FIRMNESS * firmness), shift + along * push);
}

/// The resistance of link i to rotation, apart from its joint. Most is geometric stiffness: a link under load resists
/// turning, and without that a light rod under a heavy weight would zigzag. An upper bound keeps the matrix positive.
fn turning_of(i: u32, axis: vec3f, joint_energy: f32) -> mat3x3f {
    let load = Chain[i].rod_force * step_squared * link_length(i);
    let inertia = rope_state::mass_of(i) * Chain[i].rod_birth_length * Chain[i].rod_birth_length;
    let across = length(load) + SWING_INERTIA * inertia * min(Chain[i].rod_growth, 1.0);
    let everywhere = 0.5 * length(cross(load, axis)) + joint_energy + TWIST_INERTIA * inertia;
    return symmetric::identity(across + everywhere) - symmetric::outer(axis, across);
}

/// Eliminates particle i, given what its children add. Returns what it adds to its parent.
fn eliminate(i: u32, children: rod_system::Subtree) -> rod_system::Subtree {
    let parent = rope_state::parent_of(i);
    let is_linked = parent != i;
    let frame = Chain[i].orientation;
    let parent_frame = Chain[parent].orientation;
    let axis = rod_shape::axis_of(frame);
    let vector = axis * link_length(i);
    let impulse = Chain[i].rod_impulse * f32(is_linked);
    let moved = Chain[i].rope_moved;

    // Both links' axes are taken halfway through the strain, so that only the rest shape sets them apart.
    let strain = rotation_vector(quaternion::multiply(frame, quaternion::inverse(rod_shape::rest_frame(i, parent_frame))));
    let halfway = rod_shape::small_rotation(0.5 * strain);
    let joint_softness = half_link_softness(i, quaternion::rotate(quaternion::inverse(halfway), axis))
        + half_link_softness(parent, quaternion::rotate(halfway, rod_shape::axis_of(parent_frame)));
    let joint = symmetric::inverse(joint_softness + symmetric::identity(f32(!is_linked))) * (step_squared * f32(is_linked));
    let moment = joint * strain;

    let touch = Chain[i].rope_touch;
    let drag = touch.drag * f32(any(touch.normal != vec3f()));
    let own_mass = rope_state::mass_matrix(i);
    let mass = own_mass + symmetric::identity(drag) + symmetric::unpack(children.mass);
    let force = children.force - own_mass * (moved - Chain[i].rope_predicted) - drag * (moved - touch.carried) - impulse;
    let torque = children.torque + cross(vector, impulse) - moment + Chain[i].rod_torque * step_squared;
    var turning = symmetric::unpack(children.turning) + turning_of(i, axis, length(moment) * length(strain));
    turning += symmetric::identity(1e9 * rod_system::trace(turning + joint) * f32(is_clamped(i)));

    let error = rope_state::link(parent, i, Chain[parent].rope_moved, moved) - vector - compliance * impulse;
    let subtree = rod_system::Subtree(symmetric::pack(mass), children.coupling, symmetric::pack(turning), force, torque);
    let free = mobility(i, mass, force);
    var result = rod_system::eliminate(subtree, free, rod_system::Link(vector, joint, compliance, error));
    if is_linked {
        result.for_parent.force += impulse;
        result.for_parent.torque += moment;
    } else {
        // Nothing holds the particle, so its motion is known. The response carries it in place of the impulse.
        result.response.impulse = free.shift - free.yields * (children.coupling * result.response.turn);
        result.for_parent = rod_system::Subtree();
    }
    Chain[i].rod_response = result.response;
    return result.for_parent;
}

/// `frame`, twisted about its axis by `turn`, and then swung to where the linearised equations put the link.
fn turned(frame: vec4f, axis: vec3f, turn: vec3f) -> vec4f {
    let half_twist = geometry::cos_sin(0.5 * dot(turn, axis));
    let swing = turn - axis * dot(turn, axis);
    let twisted = quaternion::multiply(vec4f(axis * half_twist.y, half_twist.x), frame);
    return normalize(quaternion::multiply(vec4f(swing, 1.0 + sqrt(1.0 + dot(swing, swing))), twisted));
}

var<private> is_settled: bool;

/// Applies the solution to particle i, and returns its motion.
fn substitute(i: u32, parent_motion: rod_system::Motion) -> rod_system::Motion {
    let parent = rope_state::parent_of(i);
    let is_linked = parent != i;
    let response = Chain[i].rod_response;
    let solved = rod_system::substitute(response, parent_motion);
    // If the solve has diverged, the link keeps its frame and starts again without load.
    let is_sane = rope_state::is_sane(vec4f(solved[0], 0.0)) && rope_state::is_sane(vec4f(solved[1] * 1e12, 0.0));
    let change = select(vec3f(), solved[0], is_sane && is_linked);
    let turn = select(vec3f(), select(response.turn, solved[1], is_linked), is_sane);
    let before = select(vec3f(), Chain[i].rod_impulse, is_sane && is_linked);

    let axis = rod_shape::axis_of(Chain[i].orientation);
    let frame = turned(Chain[i].orientation, axis, turn);
    let vector = (axis + cross(turn, axis)) * link_length(i) + compliance * before + response.compliance * change;
    let error = rope_state::link(parent, i, Chain[parent].rope_moved, Chain[i].rope_moved) - vector;
    let shift = select(select(response.impulse, -error, is_linked), vec3f(), Chain[i].pinned || !is_sane);
    let impulse = before + change;
    let new_axis = rod_shape::axis_of(frame);
    let miss = error + vector + shift - new_axis * link_length(i) - compliance * impulse;
    let tolerance = rope_state::TOLERANCE * max(Chain[i].rod_length, 0.1 * rod_shape::mean_length());
    is_settled &= !is_linked || (length(miss) < tolerance && distance(turn, parent_motion.turn) < LARGE_TURN);

    Chain[i].rope_moved += shift;
    Chain[i].orientation = frame;
    Chain[i].rod_spin += turn;
    Chain[i].rod_impulse = impulse;
    // The impulse that corrects a wrong length is no load.
    let force = select(impulse / step_squared, Chain[i].rod_force * f32(is_linked), rope_state::is_mending);
    Chain[i].rod_force = force;
    Chain[i].link_tension = dot(force, new_axis) * f32(is_in_shape);
    return rod_system::Motion(shift, turn);
}

/// One Newton iteration. Returns whether every link is within the tolerance.
fn solve() -> bool {
    // A child that comes right after its parent passes its values on in a variable, and any other in memory.
    var from_next = rod_system::Subtree();
    for (var after = Chain.count; after > 0u; after--) {
        let i = after - 1u;
        if Chain.is_tree {
            from_next = rod_system::sum(from_next, Chain[i].rod_branches);
            Chain[i].rod_branches = rod_system::Subtree();
        }
        from_next = eliminate(i, from_next);
        if Chain.is_tree {
            let parent = rope_state::parent_of(i);
            if parent + 1u < i {
                Chain[parent].rod_branches = rod_system::sum(Chain[parent].rod_branches, from_next);
                from_next = rod_system::Subtree();
            }
        }
    }
    is_settled = true;
    var motion = rod_system::Motion();
    for (var i = 0u; i < Chain.count; i++) {
        if Chain.is_tree {
            Chain[i].rod_motion = substitute(i, Chain[rope_state::parent_of(i)].rod_motion);
        } else {
            motion = substitute(i, motion);
        }
    }
    return is_settled;
}

/// Finds each particle's `rope_net_impulse`, for the contacts.
fn sum_impulses() {
    for (var i = 0u; i < Chain.count; i++) {
        Chain[i].rope_net_impulse = -Chain[i].rod_impulse;
        Chain[rope_state::parent_of(i)].rope_net_impulse += Chain[i].rod_impulse;
    }
}
