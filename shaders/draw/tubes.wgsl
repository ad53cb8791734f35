// A lit tube along each chain, with round ends. `drawn.style.w` is its number of sides.
// Uses draw/curve, draw/light.

// As transport.wgsl leaves them.
@group(2) @binding(0) var<storage> sides: array<vec4f>;

// At each end, the last of which is the pole.
const CAP_RINGS = 3;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) color: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) chain: u32) -> Corner {
    let count = u32(drawn.style.w);
    let ring = i32(index / count) - CAP_RINGS;
    let on_curve = clamp(ring, 0, i32(last_ring()));
    let point = curve_point(chain, u32(on_curve));
    let carried = mix(sides[point.slot].xyz, sides[point.slot + u32(drawn.links > 1u)].xyz, point.share);
    let second = normalize(cross(point.tangent, carried) + 1e-9);
    let first = cross(second, point.tangent);

    let around = radians(360.0) * f32(index % count) / f32(count);
    let into_cap = radians(90.0) * f32(ring - on_curve) / f32(CAP_RINGS);
    let normal = (cos(around) * first + sin(around) * second) * cos(into_cap) + point.tangent * sin(into_cap);
    let position = point.position + normal * visible_radius(point);
    return Corner(to_clip(position), position, normal, point.color.rgb);
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    let shaded = lit(corner.color, normalize(corner.normal), corner.position, 1.0);
    return vec4f(select(shaded, corner.color, drawn.shaded != 0u), 1.0);
}
