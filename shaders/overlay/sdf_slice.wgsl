// Draws a slice of the colliders' distance field: orange inside, blue outside, with contour lines
// and a white line at the surface.

import view;

struct Plane {
    corner: vec3f,
    // Where the distances are in `shared_data`.
    start: u32,
    edges: mat2x3f,
}

@group(1) @binding(0) var<uniform> plane: Plane;
@group(1) @binding(1) var<storage> shared_data: array<f32>;

const SIDE = 192u;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) place: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let place = quad_corner(index) * 0.5 + 0.5;
    return Varyings(to_clip(plane.corner + plane.edges * place), place);
}

@fragment
fn fragment(corner: Varyings) -> @location(0) vec4f {
    let place = saturate(corner.place) * (f32(SIDE) - 1.001);
    let at = plane.start + u32(place.y) * SIDE + u32(place.x);
    let near = vec2f(shared_data[at], shared_data[at + 1u]);
    let far = vec2f(shared_data[at + SIDE], shared_data[at + SIDE + 1u]);
    let column = mix(near, far, fract(place.y));
    let gap = mix(column.x, column.y, fract(place.x));
    // Not `fwidth(gap)`: at a triangle's edge, some drivers load nothing for the pixels outside it.
    let slope = vec2f(column.y - column.x, far.x - near.x);
    let pixel = max(abs(dot(slope, dpdx(place))) + abs(dot(slope, dpdy(place))), 1e-9);
    let spacing = pow(10.0, round(log2(view.focus * 0.02) / log2(10.0)));
    let contour = saturate(1.0 - abs(fract(gap / spacing + 0.5) - 0.5) * spacing / pixel);
    let tint = select(vec3f(0.05, 0.35, 0.9), vec3f(1.0, 0.3, 0.03), gap < 0.0);
    let cover = (0.12 + 0.5 * contour) * exp(-max(gap, 0.0) * 6.0 / view.focus) + 0.3 * f32(gap < 0.0);
    return mix(vec4f(tint, 1.0) * cover, vec4f(1.0), saturate(1.3 - abs(gap) / pixel));
}
