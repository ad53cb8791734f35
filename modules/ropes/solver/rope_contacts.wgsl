//! Collisions and friction for `rope_solver` and `rod_solver`. They are part of the solve, because pushing particles out
//! afterwards would stretch the links.
//!
//! A particle that touches a surface gets a very large mass along the normal, and is constrained to land on the tangent
//! plane. The contact is released when the surface would have to pull. Friction is modelled as drag, scaled to equal
//! the Coulomb force at the particle's last sliding speed. So the drag on a particle that does not slide keeps growing.
//! The Coulomb force uses the previous substep's normal force: within one substep, the two forces would amplify each
//! other and be unstable.

import colliders;
import rod_controls;
import rope_state;
import sweep;
import symmetric;

/// The normal force from the surface, as dt² × force; 0 when the particle is free.
var<particle> contact_push: f32;
/// How far the particle slid in the previous substep.
var<particle> contact_slide: f32;
/// For the `contacts` overlay: the normal of the surface that the particle touches, or zero.
@transient var<particle> contact: vec3f;

/// How far from a surface a particle may end up, in metres.
const TOLERANCE = 2e-4;
/// In m/s. A particle that slides more slowly than this counts as stuck.
const CREEP = 1e-5;
/// The fraction of its inverse mass along the normal that a touching particle loses. 1 would make the system singular.
const FIRMNESS = 0.99999;
/// The most that the clearance can grow over one link, as a fraction of the link's length.
const STEEPEST_CLIMB = 0.5;

struct Touch {
    /// Zero when the particle is free.
    normal: vec3f,
    /// How far the surface moves in this substep.
    carried: vec3f,
    /// The maximum friction force, as dt² × force.
    grip: f32,
    /// The mass that friction adds, which moves with the surface.
    drag: f32,
    /// The normal force is `push - dot(relief, impulse)`, where `impulse` is the links' impulse on the particle.
    push: f32,
    relief: vec3f,
}

@transient var<particle> rope_touch: Touch;
/// How far the particle must stay from the colliders.
@transient var<particle> rope_clearance: f32;

/// Links that have hardly grown do not collide. They crowd at one point, where their contacts would fight each other.
fn can_touch(i: u32) -> bool {
    return !Chain[i].pinned && Chain[i].rod_growth > 0.25;
}
/// Reduces the clearance near a pin that is on or inside a collider, because the rope needs some length to get clear.
fn find_clearances(radius: f32, link: f32) {
    let climb = STEEPEST_CLIMB * link;
    for (var i = 0u; i < Chain.count; i++) {
        let parent = rope_state::parent_of(i);
        var allowed = select(min(Chain[parent].rope_clearance + climb, radius), radius, parent == i);
        if Chain[i].pinned {
            allowed = min(allowed, colliders::distance_to(Chain[i].position));
        }
        Chain[i].rope_clearance = allowed;
    }
    for (var i = Chain.count - 1u; i > 0u; i--) {
        let parent = rope_state::parent_of(i);
        Chain[parent].rope_clearance = min(Chain[parent].rope_clearance, Chain[i].rope_clearance + climb);
    }
}

fn begin(collides: bool, radius: f32, friction: f32, link: f32) {
    find_clearances(radius, link);
    for (var i = 0u; i < Chain.count; i++) {
        if !collides || !can_touch(i) {
            Chain[i].contact_push = 0.0;
            continue;
        }
        // If the particle starts inside a collider, move `previous_position` out too, so that it gains no velocity.
        let clearance = Chain[i].rope_clearance;
        let was = Chain[i].previous_position;
        let freed = sweep::way_out(was + sweep::carried(was, clearance), clearance - 2.0 * TOLERANCE);
        Chain[i].previous_position += freed;
        Chain[i].position += freed;
        // Sweeping along the path keeps a fast particle from tunnelling through a thin wall.
        let start = Chain[i].previous_position;
        let stop = sweep::until_hit(start, Chain[i].rope_predicted, clearance, 8u);
        if stop.has_hit || Chain[i].contact_push > 0.0 {
            if Chain[i].contact_push == 0.0 {
                Chain[i].contact_slide = length(Chain[i].rope_predicted);
            }
            Chain[i].rope_touch.carried = colliders::velocity_at(start + stop.travelled) * Engine.dt + Chain[i].rope_remainder;
            Chain[i].rope_touch.grip = max(friction, 0.0) * Chain[i].contact_push;
            touch(i, stop.normal, dot(stop.normal, stop.travelled) - stop.gap);
        }
    }
}

/// Makes the particle's displacement along the normal equal to `landing`.
fn touch(i: u32, normal: vec3f, landing: f32) {
    let contact = Chain[i].rope_touch;
    let drag = select(contact.grip, 0.0, rope_state::is_mending) / max(Chain[i].contact_slide, CREEP * Engine.dt);
    let yields = rope_state::inverse_mass(i, drag);
    let dragged = Chain[i].rope_predicted + drag * (yields * (contact.carried - Chain[i].rope_predicted));
    let along = yields * normal;
    let mass = 1.0 / dot(normal, along);
    let push = (landing - dot(normal, dragged)) * mass;
    Chain[i].rope_free = dragged + along * push;
    Chain[i].rope_yields = symmetric::pack(yields - symmetric::outer(along, FIRMNESS * mass));
    Chain[i].rope_touch = Touch(normal, contact.carried, contact.grip, drag, push, along * mass);
}

/// Adds and releases contacts after a Newton iteration. Returns true if the contacts have converged.
fn update(collides: bool) -> bool {
    var is_settled = true;
    for (var i = 0u; i < Chain.count && collides; i++) {
        if can_touch(i) {
            is_settled &= update_contact(i);
        }
    }
    return is_settled;
}

fn update_contact(i: u32) -> bool {
    let moved = Chain[i].rope_moved;
    let surface = colliders::surface_at(Chain[i].previous_position + moved);
    let gap = surface.w - Chain[i].rope_clearance;
    let contact = Chain[i].rope_touch;
    let was_touching = any(contact.normal != vec3f());
    let push = select(0.0, contact.push - dot(contact.relief, Chain[i].rope_net_impulse), was_touching);
    let slid = moved - contact.carried;
    Chain[i].contact_push = max(push, 0.0);
    let slide = length(slid - surface.xyz * dot(slid, surface.xyz));
    // If the particle slid much further than the drag assumed, the friction was far too strong.
    let had_friction = was_touching && contact.grip != 0.0 && !rope_state::is_mending;
    var is_settled = !had_friction || slide < 1.5 * max(Chain[i].contact_slide, CREEP * Engine.dt);
    Chain[i].contact_slide = slide;

    if push < 0.0 && gap > -TOLERANCE {
        Chain[i].rope_touch.normal = vec3f();
        rope_state::set_free(i);
        // A pull too weak to move the particle noticeably is not worth another iteration.
        is_settled &= -push < TOLERANCE * rope_state::mass_of(i);
    } else if was_touching || gap < 0.0 {
        touch(i, surface.xyz, dot(surface.xyz, moved) - gap);
        is_settled &= abs(gap) < TOLERANCE;
    }
    return is_settled;
}

/// Finishes the contacts. If the solve did not converge, staying out of the colliders takes priority over link length.
fn end(collides: bool) {
    for (var i = 0u; i < Chain.count && collides; i++) {
        if !rope_state::is_sane(vec4f(Chain[i].contact_push, Chain[i].contact_slide, 0.0, 0.0)) {
            Chain[i].contact_push = 0.0;
            Chain[i].contact_slide = 0.0;
        }
        if any(Chain[i].rope_touch.normal != vec3f()) {
            Chain[i].contact = Chain[i].rope_touch.normal;
            let place = Chain[i].previous_position + Chain[i].rope_moved;
            Chain[i].rope_moved += sweep::way_out(place, Chain[i].rope_clearance - 2.0 * TOLERANCE);
        }
    }
}
