// A flat strip along each chain that faces the camera. `drawn.style.w` is 0 for alpha, 1 for additive, 2 for opaque.
// Uses draw/curve.

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) color: vec4f,
    // From -1 at one edge to 1 at the other.
    @location(1) across: f32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) chain: u32) -> Corner {
    let point = curve_point(chain, index / 2u);
    let across = f32(index % 2u) * 2.0 - 1.0;
    let side = normalize(cross(point.tangent, view.eye - point.position) + 1e-9);
    return Corner(to_clip(point.position + side * across * visible_radius(point)), point.color, across);
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    let coverage = saturate(corner.color.a) * saturate(2.0 - 2.0 * abs(corner.across));
    return select(vec4f(corner.color.rgb, 1.0 - drawn.style.w) * coverage, vec4f(corner.color.rgb, 1.0), drawn.style.w == 2.0);
}
