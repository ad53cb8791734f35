// The smooth curve through a chain or a trail, which ribbons and tubes follow.

import fragment;

struct CurvePoint {
    // The varyings that are the same for all vertices of a ring.
    corner: Varyings,
    radius: f32,
    // The point lies between this joint and the next, `fraction` of the way.
    joint: u32,
    fraction: f32,
}

fn last_ring() -> u32 {
    return (emitter.style.joints - 1u) * emitter.style.segments;
}

// A Catmull-Rom spline, which passes through every joint.
fn curve_point(strand: u32, ring: u32) -> CurvePoint {
    let last = emitter.style.joints - 1u;
    let joint = min(ring / emitter.style.segments, max(last, 1u) - 1u);
    let t = f32(ring - joint * emitter.style.segments) / f32(emitter.style.segments);
    let start = joint_at(strand, joint);
    let end = joint_at(strand, min(joint + 1u, last));
    let span = end - start;
    let leaving = select(0.5 * (end - joint_at(strand, max(joint, 1u) - 1u)), span, joint == 0u);
    let arriving = select(0.5 * (joint_at(strand, min(joint + 2u, last)) - start), span, joint + 1u >= last);
    let square = 3.0 * span - 2.0 * leaving - arriving;
    let cube = leaving + arriving - 2.0 * span;
    let slope = leaving + t * (2.0 * square + 3.0 * t * cube);
    let position = start + t * (leaving + t * (square + t * cube));

    let slot = slot_of_joint(strand, joint);
    let next = slot_of_joint(strand, min(joint + 1u, last));
    let along = f32(ring) / f32(max(last_ring(), 1u));
    // The trail's points from before the particle's birth all lie at one position.
    let is_there = is_drawn(select(slot, next, t > 0.5)) && !(IS_TRAIL && dot(slope, slope) < 1e-14);
    let wanted = 0.5 * abs(mix(width_of(slot), width_of(next), t)) * f32(is_there) * max(1.0 - taper_of(slot) * along, 0.0);
    // Anything thinner than a pixel would break up into dashes.
    let least = select(0.9, 0.4, BLEND == OPAQUE) * view.pixel * depth_of(position);
    let radius = select(max(wanted, least), 0.0, wanted == 0.0);
    var color = mix(display_color_of(slot), display_color_of(next), t);
    color.a *= (1.0 - fade_of(slot) * along) * wanted / max(radius, 1e-20);
    let place = vec4f(vec2f(along, 1.0) * tiling_of(slot), f32(joint) + t, 0.0);
    let material_params = mix(material_params_of(slot), material_params_of(next), t);
    let corner = Varyings(vec4f(), color, place, position, vec3f(), unit_or(slope, view.up), material_params, slot_of_joint(strand, 0u));
    return CurvePoint(corner, radius, joint, t);
}
