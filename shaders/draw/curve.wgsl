// The smooth curve through a chain. `drawn.style` starts with the width (0 for `size`), the taper, and the pieces in a link.
// Uses draw/tint.

struct CurvePoint {
    position: vec3f,
    tangent: vec3f,
    radius: f32,
    color: vec4f,
    // It lies between this slot and the next, `share` of the way.
    slot: u32,
    share: f32,
}

fn last_ring() -> u32 {
    return (drawn.links - 1u) * u32(drawn.style.z);
}

// A Catmull-Rom spline, which passes through every particle.
fn curve_point(chain: u32, ring: u32) -> CurvePoint {
    let pieces = u32(drawn.style.z);
    let last = drawn.links - 1u;
    let link = min(ring / pieces, max(last, 1u) - 1u);
    let t = f32(ring - link * pieces) / f32(pieces);
    let root = chain * drawn.links;
    let slot = root + link;
    let next = root + min(link + 1u, last);

    let start = load_vec3(drawn.position, slot);
    let end = load_vec3(drawn.position, next);
    let span = end - start;
    let leaving = select(0.5 * (end - load_vec3(drawn.position, max(slot, 1u) - 1u)), span, link == 0u);
    let arriving = select(0.5 * (load_vec3(drawn.position, root + min(link + 2u, last)) - start), span, link + 1u >= last);
    let square = 3.0 * span - 2.0 * leaving - arriving;
    let cube = leaving + arriving - 2.0 * span;
    let slope = leaving + t * (2.0 * square + 3.0 * t * cube);

    var width = drawn.style.x;
    if unshared(width == 0.0, slot) {
        width = abs(mix(load_f32(drawn.size, slot), load_f32(drawn.size, next), t));
    }
    let radius = 0.5 * width * f32(is_shown(select(slot, next, t > 0.5))) * (1.0 - drawn.style.y * f32(ring) / f32(max(last_ring(), 1u)));
    let tangent = select(vec3f(0.0, 1.0, 0.0), normalize(slope), dot(slope, slope) > 1e-20);
    let position = start + t * (leaving + t * (square + t * cube));
    return CurvePoint(position, tangent, radius, max(mix(tint_of(slot), tint_of(next), t), vec4f()), slot, t);
}

// Anything thinner than a pixel would break up into dashes.
fn visible_radius(point: CurvePoint) -> f32 {
    return select(max(point.radius, 0.4 * view.pixel * depth_of(point.position)), 0.0, point.radius == 0.0);
}
