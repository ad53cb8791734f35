// Draws a camera-facing strip along each strand. `u` runs along it, and `v` across.

import strand;

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) nth: u32) -> Varyings {
    var point: CurvePoint;
    if IS_PIECEWISE {
        let rings = emitter.style.segments + 1u;
        point = piece_point(item_at(nth) * LINKS + index / 2u / rings, index / 2u % rings);
    } else {
        point = curve_point(item_at(nth), index / 2u);
    }
    var corner = point.corner;
    let side = normalize(cross(corner.tangent, view.eye - corner.position) + 1e-9);
    let outward = side * (2.0 * f32(index % 2u) - 1.0);
    corner.position += outward * point.radius;
    corner.clip = to_clip(corner.position);
    // Bend the normal, so the ribbon is shaded as if slightly curved.
    corner.normal = cross(side, corner.tangent) + 0.7 * outward;
    corner.place.y *= f32(index % 2u);
    corner.place.w = point.radius;
    return corner;
}

fn finish_surface(corner: Varyings, flat: Surface) -> Surface {
    var surface = flat;
    surface.color *= textured(flat.uv);
    if BLEND != OPAQUE && !IS_TEXTURED {
        surface.color.a *= saturate(2.0 - abs(4.0 * flat.uv.y / tiling_of(corner.slot).y - 2.0));
    }
    return surface;
}
