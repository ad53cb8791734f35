// Draws lines, dots and arrows on top of the scene. Each has six vertices for the shaft and three
// for the head.

import view;

@group(1) @binding(1) var<storage> lines: array<vec4u>;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) color: vec4f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let at = index / 9u * 2u;
    if at + 1u >= arrayLength(&lines) {
        return Varyings(CLIPPED, vec4f());
    }
    let color = vec4f(unpack2x16float(lines[at].w), unpack2x16float(lines[at + 1u].w));
    let start = bitcast<vec3f>(lines[at].xyz);
    let given = bitcast<vec3f>(lines[at + 1u].xyz);
    let is_arrow = color.a < 0.0;
    let tail = to_clip(start);
    let tip = to_clip(select(given, start + given * view.arrow_length, is_arrow));
    if !(min(tail.w, tip.w) > 0.0) {
        return Varyings(CLIPPED, vec4f());
    }
    let tail_pixel = tail.xy / tail.w * 0.5 * view.size;
    let span = tip.xy / tip.w * 0.5 * view.size - tail_pixel;
    let pixels = length(span);
    let along = select(vec2f(1.0, 0.0), span / pixels, pixels > 1e-3);
    let scale = max(1.0, view.size.y / 900.0);
    let head = min(7.0 * scale, 0.5 * pixels) * f32(is_arrow);
    let corner = quad_corner(index % 9u % 6u);
    var place = vec2f((corner.x * 0.5 + 0.5) * (pixels - head), corner.y * 0.65 * scale);
    if !is_arrow && all(start == given) {
        place = 2.5 * scale * corner;
    }
    if index % 9u >= 6u {
        let side = f32(index % 3u) - 1.0;
        place = vec2f(pixels - head * abs(side), 0.4 * head * side);
    }
    let pixel = tail_pixel + place.x * along + place.y * vec2f(-along.y, along.x);
    return Varyings(vec4f(pixel * 2.0 / view.size, 1.0, 1.0), vec4f(color.rgb, 1.0) * abs(color.a));
}

@fragment
fn fragment(corner: Varyings) -> @location(0) vec4f {
    return corner.color;
}
