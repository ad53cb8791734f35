// The camera, the scenery and the overlay's settings.

import scenery;

struct View {
    to_clip: mat4x4f,
    to_shadow: mat4x4f,
    eye: vec3f,
    // The size of a pixel at a depth of one metre.
    pixel: f32,
    right: vec3f,
    // The distance to the camera's target.
    focus: f32,
    up: vec3f,
    // The length of the longest arrow.
    arrow_length: f32,
    forward: vec3f,
    // The number of steps taken.
    step: u32,
    ramp: array<vec4f, 6>,
    size: vec2f,
    // The value range of the colour map. If both ends are equal, `extent` gives the range.
    shade_range: vec2f,
    // The side of a texel of the shadow map in metres, and the map's side in texels.
    shadow_texel: f32,
    shadow_side: f32,
    // The pixel that the camera's axis goes through.
    center: vec2f,
    // Clip space's z is x * depth + y, and its w is z * depth + w. So z is 0 for an orthographic camera.
    projection: vec4f,
    // A pixel's width over its height.
    pixel_aspect: f32,
    // The share of a light that a host's surfaces reflect.
    host_albedo: f32,
    // 0 where the ground or the colliders only hide what is behind them, and otherwise 1.
    shows_ground: f32,
    shows_colliders: f32,
    // The time to the next frame of a bake.
    frame_seconds: f32,
    // The pixels along a side of each pixel of a bake, and otherwise 1.
    supersampling: f32,
    @align(16) scenery: Scenery,
    // As measure.wgsl leaves it: -lowest shade, highest shade, longest arrow.
    extent: vec4u,
}

@group(0) @binding(0) var<uniform> view: View;

fn to_clip(position: vec3f) -> vec4f {
    return view.to_clip * vec4f(position, 1.0);
}

fn depth_of(position: vec3f) -> f32 {
    return dot(position - view.eye, view.forward);
}

fn is_orthographic() -> bool {
    return view.projection.z == 0.0;
}

// The size of a pixel at a point, in metres.
fn pixel_at(position: vec3f) -> f32 {
    return view.pixel * (view.projection.z * depth_of(position) + view.projection.w);
}

// Not normalised.
fn toward_eye(position: vec3f) -> vec3f {
    return select(view.eye - position, -view.forward, is_orthographic());
}

fn depth_from_buffer(stored: f32) -> f32 {
    let divisor = stored * view.projection.z - view.projection.x;
    return select((view.projection.y - stored * view.projection.w) / divisor, 1e20, abs(divisor) < 1e-20);
}

// A 24-bit sort key that decreases with depth. It covers 1/256 to 256 times the distance to the
// camera's target.
fn depth_key(position: vec3f) -> u32 {
    let nearest = view.focus / 256.0;
    let steps = (bitcast<u32>(max(depth_of(position), nearest)) - bitcast<u32>(nearest)) >> 3u;
    return 0xffffffu - min(steps, 0xffffffu);
}

// A vector across the view, with x to the right and y down, in pixels whose height is `pixel`.
fn in_pixels(vector: vec3f, pixel: f32) -> vec2f {
    return vec2f(dot(vector, view.right) / view.pixel_aspect, -dot(vector, view.up)) / pixel;
}

fn offset_of_pixel(pixel: vec2f) -> vec3f {
    let offset = (pixel - view.center) * view.pixel;
    return offset.x * view.pixel_aspect * view.right - offset.y * view.up;
}

// The ray through a pixel. Its direction is scaled to advance one metre in depth.
fn ray_through(pixel: vec2f) -> vec3f {
    return view.forward + offset_of_pixel(pixel) * view.projection.z;
}

fn ray_origin(pixel: vec2f) -> vec3f {
    return view.eye + offset_of_pixel(pixel) * view.projection.w;
}

// The inverse of `to_ordered` in overlay/measurements.wgsl.
fn from_ordered(bits: u32) -> f32 {
    return bitcast<f32>(select(~bits, bits & 0x7fffffffu, bits >= 0x80000000u));
}

// Where a value lies on the overlay's colour map, from 0 to 1.
fn ramp_fraction(value: f32) -> f32 {
    let measured = vec2f(-from_ordered(view.extent.x), from_ordered(view.extent.y));
    let range = select(view.shade_range, measured, view.shade_range.x == view.shade_range.y);
    return select(0.5, saturate((value - range.x) / (range.y - range.x)), range.y > range.x);
}

fn ramp_at(fraction: f32) -> vec3f {
    let stop = min(u32(fraction * 5.0), 4u);
    return mix(view.ramp[stop].rgb, view.ramp[stop + 1u].rgb, fraction * 5.0 - f32(stop));
}

// A corner of a quad that is drawn as two triangles, from (-1, -1) to (1, 1).
fn quad_corner(vertex: u32) -> vec2f {
    return vec2f(f32((0x16u >> vertex) & 1u), f32((0x34u >> vertex) & 1u)) * 2.0 - 1.0;
}

// One triangle that covers the screen.
fn fullscreen_vertex(vertex: u32) -> vec4f {
    return vec4f(f32(vertex & 1u) * 4.0 - 1.0, f32(vertex >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

// A vertex that passes every depth test.
fn at_near_plane(clip: vec4f, is_depth_reversed: bool) -> vec4f {
    return vec4f(clip.xy, select(0.0001, 0.9999, is_depth_reversed) * clip.w, clip.w);
}

// A corner of a cube's 12 triangles, from -1 to 1. They face inward, or with `is_mirrored` outward.
fn cube_corner(vertex: u32, is_mirrored: bool) -> vec3f {
    let side = f32(vertex / 6u % 2u) * 2.0 - 1.0;
    let normal = vec3f(vec3u(vertex / 12u) == vec3u(0u, 1u, 2u));
    let corner = quad_corner(vertex % 6u);
    return normal * side + corner.x * select(side, -side, is_mirrored) * normal.yzx + corner.y * normal.zxy;
}

// How much of a pixel the lines of a grid cover. `footprint` is the pixel's size on the grid.
fn grid_lines(place: vec2f, footprint: vec2f, spacing: f32) -> f32 {
    let pixels_away = abs(fract(place / spacing + 0.5) - 0.5) * spacing / footprint;
    // Fade out lines that are too dense, to avoid aliasing.
    let cover = saturate(1.0 - pixels_away) * saturate(spacing / footprint / 12.0 - 0.25);
    return max(cover.x, cover.y);
}

// Per-pixel noise from 0 to 1, which differs as much as possible between neighbouring pixels.
fn pixel_noise(pixel: vec2f) -> f32 {
    return fract(52.9829189 * fract(dot(pixel, vec2f(0.06711056, 0.00583715))));
}

// A clip position outside the view. Vertices placed here draw nothing.
const CLIPPED = vec4f(0.0, 0.0, -1.0, 1.0);

// In the view of overdraw, each fragment adds this.
const ONE_FRAGMENT = vec4f(1.0, 0.0, 0.0, 0.0);
