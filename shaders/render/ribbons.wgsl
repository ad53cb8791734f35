// Draws a strip along each strand. `u` runs along it, and `v` across.

import strand;

fn vertex_at(index: u32, nth: u32) -> Varyings {
    var point: CurvePoint;
    let rings = emitter.style.segments + 1u;
    if IS_BY_BIRTH {
        let piece = nth * emitter.style.batch + index / 2u / rings;
        if !has_piece(piece) {
            return clipped_vertex();
        }
        point = joint_point(piece, index / 2u % rings);
    } else if IS_PIECEWISE {
        point = piece_point(item_at(nth) * LINKS + index / 2u / rings, index / 2u % rings);
    } else {
        point = curve_point(item_at(nth), index / 2u);
    }
    var corner = point.corner;
    var side = normalize(cross(corner.tangent, toward_eye(corner.position)) + 1e-9);
    if FACING == FACING_ORIENTATION {
        side = unit_or(mix(axes_of(orientation_of(point.slots.x))[0], axes_of(orientation_of(point.slots.y))[0], point.fraction), side);
    }
    let outward = side * (2.0 * f32(index % 2u) - 1.0);
    corner.position += outward * point.radius;
    corner.clip = to_clip(corner.position);
    // Bend the normal, so the ribbon is shaded as if slightly curved.
    corner.normal = cross(side, corner.tangent) + select(0.7, 0.0, FACING == FACING_ORIENTATION) * outward;
    corner.place.y *= f32(index % 2u);
    corner.place.w = point.radius;
    return corner;
}

fn finish_surface(corner: Varyings, flat: Surface) -> Surface {
    var surface = flat;
    surface.color *= textured(corner, flat.uv);
    if FACING == FACING_ORIENTATION {
        surface.normal *= select(1.0, -1.0, dot(flat.normal, flat.view) < 0.0);
    }
    if BLEND != OPAQUE && !IS_TEXTURED {
        surface.color.a *= saturate(2.0 - abs(4.0 * flat.uv.y / tiling_of(slot_of_corner(corner)).y - 2.0));
    }
    return surface;
}
