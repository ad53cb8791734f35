// A renderer's access to particles. The generated code supplies a function for each property, such
// as `size_of(slot)`, the function `material`, and constants that describe the renderer.

import accessors;
import light;
import loop_budget;
import runtime;
import uniforms;
import view;

@group(0) @binding(3) var<storage> frame: Frame;
@group(2) @binding(0) var<uniform> params: Params;
@group(2) @binding(1) var<storage> assets: array<u32>;

// Always zero, but the driver cannot prove it. See non_uniform.wgsl.
var<private> non_uniform_zero: u32;

const substep = 0u;
const iteration = 0u;

// Any other blend is additive.
const ALPHA = 0u;
const OPAQUE = 2u;

const FACING_CAMERA = 0u;
const FACING_VELOCITY = 1u;
const FACING_ORIENTATION = 2u;
const FACING_CHAIN = 3u;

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

// The velocity, or at rest the direction that it last had.
fn heading_of(slot: u32) -> vec3f {
    let velocity = velocity_of(slot);
    if !HAS_HEADING {
        return velocity;
    }
    return select(bitcast<vec3f>(quads[emitter.style.heading_start + slot].xyz), velocity, dot(velocity, velocity) > 1e-12);
}

// The part of a motion at a point that shows on the screen. Off the view's axis, that includes
// some of the motion toward the camera.
fn across_view(motion: vec3f, point: vec3f) -> vec3f {
    return motion - (point - view.eye) * dot(motion, view.forward) / max(depth_of(point), 1e-6);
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

// The slot that a particle hangs from, even across a broken link. For the root, its own.
fn parent_slot_of(slot: u32) -> u32 {
    return slot - slot % LINKS + parent_index_of(slot);
}

fn has_link(slot: u32) -> bool {
    return slot % LINKS > 0u && !is_broken(slot);
}
// A strand is a chain, or the trail of one particle.
fn slot_of_joint(strand: u32, joint: u32) -> u32 {
    return select(strand * LINKS + joint, strand, IS_TRAIL);
}

fn joint_at(strand: u32, joint: u32) -> vec3f {
    if !IS_TRAIL {
        return position_of(slot_of_joint(strand, joint));
    }
    // The number of entries back from the last complete one. Below 0, the joint lies between that
    // entry and the particle.
    let since = f32(view.step % emitter.style.trail_every);
    let back = (f32(joint) * emitter.style.trail_spacing - since) / f32(emitter.style.trail_every);
    let older = u32(floor(back) + 1.0);
    let fraction = select(fract(back), f32(joint) * emitter.style.trail_spacing / max(since, 1.0), back < 0.0);
    return mix(trail_entry(strand, older), trail_entry(strand, older + 1u), fraction);
}

// 0 is the entry that is still being written.
fn trail_entry(slot: u32, back: u32) -> vec3f {
    let entry = (view.step / emitter.style.trail_every + 1u + emitter.style.trail_entries - back) % emitter.style.trail_entries;
    let stored = quads[params.capacity * entry + emitter.style.trail_start + slot];
    // A trail that a reload has just added has no entries yet.
    return select(bitcast<vec3f>(stored.xyz), position_of(slot), stored.w == 0u);
}
