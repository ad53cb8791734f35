// A tube along each strand, with round ends. `u` runs along it, and `v` around.

import strand;

// The rings in each end cap. The last one is the pole.
const CAP_RINGS = 3;

struct Ring {
    point: CurvePoint,
    // From -1 at the pole of the first cap, over 0 along the tube, to 1 at the other pole.
    into_cap: f32,
}

fn strand_ring(strand: u32, nth: u32) -> Ring {
    let ring = i32(nth) - CAP_RINGS;
    let on_curve = clamp(ring, 0, i32(last_ring()));
    return Ring(curve_point(strand, u32(on_curve)), f32(ring - on_curve) / f32(CAP_RINGS));
}

// Each particle has rings for its link, and then for a cap. One without a link uses the first of
// them for the cap behind it.
fn piece_ring(strand: u32, nth: u32) -> Ring {
    let rings = emitter.style.segments + u32(CAP_RINGS) + 1u;
    let slot = strand * LINKS + nth / rings;
    let on_curve = min(nth % rings, emitter.style.segments);
    let point = piece_point(slot, on_curve);
    let children = sides[2u * slot + 1u].w;
    let is_closed = select(children != 1.0, children == 0.0, has_link(slot));
    let ahead = f32(nth % rings - on_curve) / f32(CAP_RINGS) * f32(is_closed);
    return Ring(point, ahead - (1.0 - point.fraction) * f32(!has_link(slot)));
}

// Each piece has rings for both caps. They have no extent, unless the tube ends there.
fn joint_ring(piece: u32, nth: u32) -> Ring {
    let ring = i32(nth) - CAP_RINGS;
    let on_curve = clamp(ring, 0, i32(emitter.style.segments));
    let point = joint_point(piece, u32(on_curve));
    let counts = load_joint(point.frames.x).counts;
    let is_end = select(counts.y == 1.0, counts.x == 0.0, ring < 0);
    return Ring(point, f32(ring - on_curve) / f32(CAP_RINGS) * f32(is_end));
}

// A direction across the tube at one of a point's `frames`.
fn side_at(entry: u32) -> vec3f {
    if IS_BY_BIRTH {
        return rotate(load_joint(entry).rotation, vec3f(1.0, 0.0, 0.0));
    }
    return sides[entry].xyz;
}

fn vertex_at(index: u32, nth: u32) -> Varyings {
    // A ring ends with a duplicate of its first vertex, which has a different `v`.
    let side = index % (emitter.style.sides + 1u);
    var ring: Ring;
    if IS_BY_BIRTH {
        let rings = emitter.style.segments + 2u * u32(CAP_RINGS) + 1u;
        let piece = nth * emitter.style.batch + index / (emitter.style.sides + 1u) / rings;
        if !has_piece(piece) {
            return clipped_vertex();
        }
        ring = joint_ring(piece, index / (emitter.style.sides + 1u) % rings);
    } else if IS_PIECEWISE {
        ring = piece_ring(item_at(nth), index / (emitter.style.sides + 1u));
    } else {
        ring = strand_ring(item_at(nth), index / (emitter.style.sides + 1u));
    }
    let point = ring.point;
    var corner = point.corner;
    let carried = mix(side_at(point.frames.x), side_at(point.frames.y), point.fraction);
    let second = normalize(cross(corner.tangent, carried) + 1e-9);
    let first = cross(second, corner.tangent);

    let around = radians(360.0) * f32(side % emitter.style.sides) / f32(emitter.style.sides);
    let into_cap = radians(90.0) * ring.into_cap;
    corner.normal = (cos(around) * first + sin(around) * second) * cos(into_cap) + corner.tangent * sin(into_cap);
    corner.position += corner.normal * point.radius;
    corner.clip = to_clip(corner.position);
    corner.place.y *= f32(side) / f32(emitter.style.sides);
    return corner;
}

fn finish_surface(corner: Varyings, plain: Surface) -> Surface {
    var surface = plain;
    surface.color *= textured(corner, plain.uv);
    return surface;
}
