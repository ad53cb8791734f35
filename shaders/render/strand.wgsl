// The smooth curve through a chain or a trail, which ribbons and tubes follow.

import surface;

// The part of the curve between two joints.
struct Span {
    slots: vec2u,
    start: vec3f,
    end: vec3f,
    // The curve's derivatives at both ends.
    leaving: vec3f,
    arriving: vec3f,
    // How far each end is along the strand, from 0 to 1.
    along: vec2f,
    // The same in metres, if the texture tiles.
    distances: vec2f,
}

struct CurvePoint {
    // The varyings that are the same for all vertices of a ring.
    corner: Varyings,
    radius: f32,
    // The entries of `sides` before and after the point, and how far it is between them.
    frames: vec2u,
    fraction: f32,
    slots: vec2u,
}

fn last_ring() -> u32 {
    return (emitter.style.joints - 1u) * emitter.style.segments;
}

// A point on a whole strand. The curve is a Catmull-Rom spline, which passes through every joint.
fn curve_point(strand: u32, ring: u32) -> CurvePoint {
    let last = emitter.style.joints - 1u;
    let joint = min(ring / emitter.style.segments, max(last, 1u) - 1u);
    let joints = vec2u(joint, min(joint + 1u, last));
    let t = f32(ring - joint * emitter.style.segments) / f32(emitter.style.segments);
    let start = joint_at(strand, joint);
    let end = joint_at(strand, joints.y);
    let leaving = select(0.5 * (end - joint_at(strand, max(joint, 1u) - 1u)), end - start, joint == 0u);
    let arriving = select(0.5 * (joint_at(strand, min(joint + 2u, last)) - start), end - start, joint + 1u >= last);
    let slots = vec2u(slot_of_joint(strand, joint), slot_of_joint(strand, joints.y));
    let frames = strand * emitter.style.joints + joints;
    let distances = select(vec2f(), vec2f(sides[frames.x].w, sides[frames.y].w), IS_TILED);
    var point = point_on(Span(slots, start, end, leaving, arriving, vec2f(joints) / f32(max(last, 1u)), distances), t, view.up);
    point.corner.place.z += f32(joint);
    point.corner.slot = slot_of_joint(strand, 0u);
    point.frames = frames;
    return point;
}

// A point on the link that ends at `slot`, in a chain that forks or breaks. All children leave
// along their parent's tangent, so a fork has no seam. Without a link, the piece has no length.
fn piece_point(slot: u32, ring: u32) -> CurvePoint {
    let parent = select(slot, parent_slot_of(slot), has_link(slot));
    let start = position_of(parent);
    let end = position_of(slot);
    let shared_tangent = sides[2u * parent + 1u].xyz;
    let own_tangent = sides[2u * slot + 1u].xyz;
    let is_smooth = has_link(parent) && dot(shared_tangent, end - start) > -0.3 * distance(start, end);
    let leaving = select(end - start, shared_tangent * distance(start, end), is_smooth);
    let along = vec2f(sides[2u * parent].w, sides[2u * slot].w);
    let distances = vec2f(sides[2u * params.capacity + parent].w, sides[2u * params.capacity + slot].w);
    let span = Span(vec2u(parent, slot), start, end, leaving, own_tangent * distance(start, end), along, distances);
    var point = point_on(span, f32(ring) / f32(emitter.style.segments), own_tangent);
    point.corner.slot = slot;
    point.frames = 2u * span.slots;
    return point;
}

// A point between a joint of joints.wgsl and the next.
fn joint_point(nth: u32, ring: u32) -> CurvePoint {
    let index = item_at(nth);
    let first = load_joint(index);
    let second = load_joint(index + 1u);
    let forward = vec3f(0.0, 0.0, distance(first.position, second.position));
    let distances = vec2f(first.distances.x, second.distances.x);
    let along = distances / max(first.distances.x + first.distances.y, 1e-20);
    let span = Span(vec2u(first.slot, second.slot), first.position, second.position, rotate(first.rotation, forward), rotate(second.rotation, forward), along, distances);
    var point = point_on(span, f32(ring) / f32(emitter.style.segments), rotate(first.rotation, vec3f(0.0, 0.0, 1.0)));
    point.corner.slot = index;
    point.frames = vec2u(index, index + 1u);
    return point;
}

// Whether the nth joint in draw order has a piece that leads to a next.
fn has_piece(nth: u32) -> bool {
    return item_at(nth) != MISSING && load_joint(item_at(nth)).counts.y > 0.0;
}
// Evaluates the cubic Hermite curve. `still` is the tangent of a span that has no length.
fn point_on(span: Span, t: f32, still: vec3f) -> CurvePoint {
    let chord = span.end - span.start;
    let square = 3.0 * chord - 2.0 * span.leaving - span.arriving;
    let cube = span.leaving + span.arriving - 2.0 * chord;
    let slope = span.leaving + t * (2.0 * square + 3.0 * t * cube);
    let position = span.start + t * (span.leaving + t * (square + t * cube));

    let slot = span.slots.x;
    let next = span.slots.y;
    let along = mix(span.along.x, span.along.y, t);
    // The trail's points from before the particle's birth all lie at one position.
    let is_there = is_drawn(select(slot, next, t > 0.5)) && !(IS_TRAIL && dot(slope, slope) < 1e-14);
    let wanted = 0.5 * abs(mix(width_of(slot), width_of(next), t)) * f32(is_there) * max(1.0 - taper_of(slot) * along, 0.0);
    // Anything thinner than a pixel would break up into dashes.
    let least = select(0.9, 0.4, BLEND == OPAQUE) * pixel_at(position);
    let radius = select(max(wanted, least), 0.0, wanted == 0.0);
    var color = mix(display_color_of(slot), display_color_of(next), t);
    color.a *= (1.0 - fade_of(slot) * along) * wanted / max(radius, 1e-20);
    let u = select(along, mix(span.distances.x, span.distances.y, t) / emitter.style.tile_length, IS_TILED);
    let place = vec4f(vec2f(u, 1.0) * tiling_of(slot), t, 0.0);
    let material_params = mix(material_params_of(slot), material_params_of(next), t);
    let corner = Varyings(vec4f(), color, place, position, vec3f(), unit_or(slope, still), material_params, slot);
    return CurvePoint(corner, radius, vec2u(), t, span.slots);
}
