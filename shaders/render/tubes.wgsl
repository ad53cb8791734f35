// A tube along each strand, with round ends. `u` runs along it, and `v` around.

import strand;

// The rings in each end cap. The last one is the pole.
const CAP_RINGS = 3;

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) nth: u32) -> Varyings {
    // A ring ends with a duplicate of its first vertex, which has a different `v`.
    let ring = i32(index / (emitter.style.sides + 1u)) - CAP_RINGS;
    let side = index % (emitter.style.sides + 1u);
    let on_curve = clamp(ring, 0, i32(last_ring()));
    let strand = item_at(nth);
    let point = curve_point(strand, u32(on_curve));
    var corner = point.corner;
    let at = strand * emitter.style.joints + point.joint;
    let carried = mix(sides[at].xyz, sides[at + u32(emitter.style.joints > 1u)].xyz, point.fraction);
    let second = normalize(cross(corner.tangent, carried) + 1e-9);
    let first = cross(second, corner.tangent);

    let around = radians(360.0) * f32(side % emitter.style.sides) / f32(emitter.style.sides);
    let into_cap = radians(90.0) * f32(ring - on_curve) / f32(CAP_RINGS);
    corner.normal = (cos(around) * first + sin(around) * second) * cos(into_cap) + corner.tangent * sin(into_cap);
    corner.position += corner.normal * point.radius;
    corner.clip = to_clip(corner.position);
    corner.place.y *= f32(side) / f32(emitter.style.sides);
    return corner;
}

fn finish_surface(corner: Varyings, plain: Surface) -> Surface {
    var surface = plain;
    surface.color *= textured(plain.uv);
    return surface;
}
