// A renderer's access to particles. The generated code supplies a function for each property, such
// as `size_of(slot)`, the function `material`, the binding of `frame`, and constants that describe
// the renderer. Each of those functions enters the slot's instance, and gives its result in the world.

import accessors;
import emitter_in_world;
import instance_layout;
import light;
import loop_budget;
import record;
import chain_order;
import runtime;
import space;
import uniforms;
import view;

@group(2) @binding(0) var<uniform> params: Params;
@group(2) @binding(1) var<storage> assets: array<u32>;

// Always zero, but the driver cannot prove it. See non_uniform.wgsl.
var<private> non_uniform_zero: u32;

const substep = 0u;
const iteration = 0u;

const ALPHA = 0u;
const ADDITIVE = 1u;
const OPAQUE = 2u;

const FACING_CAMERA = 0u;
const FACING_VELOCITY = 1u;
const FACING_ORIENTATION = 2u;
const FACING_CHAIN = 3u;

// The nth of the items that are drawn. The remains of dead particles follow the living ones.
fn nth_item(nth: u32) -> u32 {
    if LINGERS && nth >= state[emitter.count] {
        let index = enter_work(REMAINS_LIST, nth - state[emitter.count]);
        let oldest = state[own_record() + NEXT_REMAINS] + params.room - state[own_record() + REMAINS];
        return params.capacity / 2u + first_slot + (oldest + index) % params.room;
    }
    if INSTANCED && !IS_BY_BIRTH {
        return living_slot(nth * emitter.style.particles_per_item) / emitter.style.particles_per_item;
    }
    return nth;
}

fn item_count() -> u32 {
    return (state[emitter.count] + select(0u, state[emitter.style.remains], LINGERS)) / emitter.style.particles_per_item;
}
fn is_drawn(slot: u32) -> bool {
    if IS_FILTERED && !is_shown(slot) {
        return false;
    }
    return visible_of(slot);
}

// The particle's own colour, or the overlay's colour for it.
fn display_color_of(slot: u32) -> vec4f {
    if !IS_OVERLAID {
        return max(color_of(slot), vec4f());
    }
    return vec4f(select(ramp_at(ramp_fraction(shade_of(slot))), vec3f(0.08, 0.08, 0.09), emitter.shade.size == 0u), 1.0);
}

fn light_color_of(slot: u32) -> vec3f {
    let color = max(color_of(slot), vec4f());
    return min(color.rgb * saturate(color.a) * max(intensity_of(slot), 0.0), vec3f(1e12));
}

// The velocity, or at rest the direction that it last had.
fn heading_of(slot: u32) -> vec3f {
    let velocity = velocity_of(slot);
    if !HAS_HEADING {
        return velocity;
    }
    return select(pl_fn_vector_to_world(bitcast<vec3f>(quads[emitter.style.heading_start + slot].xyz)), velocity, dot(velocity, velocity) > 1e-12);
}

// The part of a motion at a point that shows on the screen. Off the view's axis, that includes
// some of the motion toward the camera.
fn across_view(motion: vec3f, point: vec3f) -> vec3f {
    let away = -toward_eye(point);
    return motion - away * dot(motion, view.forward) / max(dot(away, view.forward), 1e-6);
}

fn unit_or(vector: vec3f, fallback: vec3f) -> vec3f {
    return select(fallback, normalize(vector), dot(vector, vector) > 1e-24);
}

// The rotation matrix of a quaternion.
fn axes_of(quaternion: vec4f) -> mat3x3f {
    let q = quaternion * inverseSqrt(max(dot(quaternion, quaternion), 1e-24));
    let twice = 2.0 * q.xyz;
    let x = vec3f(1.0, 0.0, 0.0) + twice.y * vec3f(-q.y, q.x, -q.w) + twice.z * vec3f(-q.z, q.w, q.x);
    let y = vec3f(0.0, 1.0, 0.0) + twice.x * vec3f(q.y, -q.x, q.w) + twice.z * vec3f(-q.w, -q.z, q.y);
    return mat3x3f(x, y, cross(x, y));
}

// Rotates the axes anticlockwise about their own z.
fn rolled(axes: mat3x3f, angle: f32) -> mat3x3f {
    return mat3x3f(cos(angle) * axes[0] + sin(angle) * axes[1], cos(angle) * axes[1] - sin(angle) * axes[0], axes[2]);
}

fn sprite_axes(slot: u32, center: vec3f) -> mat3x3f {
    if FACING == FACING_ORIENTATION {
        return axes_of(orientation_of(slot));
    }
    var up = view.up;
    if FACING == FACING_VELOCITY {
        up = unit_or(across_view(heading_of(slot), center), up);
    }
    return mat3x3f(cross(view.forward, up), up, -view.forward);
}

// The slot that a particle hangs from, even across a broken link. For the root, its own.
fn parent_slot_of(slot: u32) -> u32 {
    return slot - slot % LINKS + parent_index_of(slot);
}

fn has_link(slot: u32) -> bool {
    return slot % LINKS > 0u && !is_broken(slot);
}

// The ends of the link that a particle's mesh is on. In a tree, only the link to the parent is unique.
fn link_slots(slot: u32) -> vec2u {
    return select(vec2u(slot, slot + 1u), vec2u(parent_slot_of(slot), slot), IS_PIECEWISE);
}

// A strand is a chain, or the trail of one particle.
fn slot_of_joint(strand: u32, joint: u32) -> u32 {
    return select(strand * LINKS + joint, strand, IS_TRAIL);
}

fn joint_at(strand: u32, joint: u32) -> vec3f {
    if !IS_TRAIL {
        return position_of(slot_of_joint(strand, joint));
    }
    enter_slot(strand);
    let now = select(view.step, frame.step + 1u, INSTANCED);
    // The ring of a dead particle stands still, and its trail runs into the last entry.
    let has_died = LINGERS && strand >= params.capacity / 2u;
    let last_step = select(now, words[emitter.style.death_step + strand], has_died);
    let steps_back = max(f32(joint) * emitter.style.trail_spacing - f32(now - last_step), 0.0);

    // The number of entries back from the last complete one. Below 0, the joint lies between that
    // entry and the particle.
    let since = f32(last_step % emitter.style.trail_every);
    let back = (steps_back - since) / f32(emitter.style.trail_every);
    let older = u32(floor(back) + 1.0);
    let fraction = select(fract(back), steps_back / max(since, 1.0), back < 0.0);
    return mix(trail_entry(strand, last_step, older), trail_entry(strand, last_step, older + 1u), fraction);
}

// 0 is the entry that was written in the last step.
fn trail_entry(slot: u32, last_step: u32, back: u32) -> vec3f {
    let entry = (last_step / emitter.style.trail_every + 1u + emitter.style.trail_entries - back) % emitter.style.trail_entries;
    let stored = quads[params.capacity * entry + emitter.style.trail_start + slot];
    // A trail that a reload has just added has no entries yet.
    let point = bitcast<vec3f>(stored.xyz);
    return select(select(point, pl_fn_to_world(point), IS_POSITION_LOCAL), position_of(slot), stored.w == 0u);
}
