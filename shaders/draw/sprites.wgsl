// Discs that face the camera.
// `drawn.style` is: the size in pixels (0 for the particle's own), the seconds of stretch, and 1 if additive.
// Uses draw/tint.

// A smaller sprite would flicker between pixels, so it grows and fades instead.
const SMALLEST_PIXELS = 2.5;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) offset: vec2f,
    // Premultiplied, so that an alpha of 0 adds.
    @location(1) @interpolate(flat) color: vec4f,
    // The share of the radius over which it fades out.
    @location(2) @interpolate(flat) softness: f32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let slot = index / 6u;
    let offset = quad_corner(index % 6u);
    let center = load_vec3(drawn.position, slot);
    let pixel = depth_of(center) * view.pixel;
    let is_point = drawn.style.x > 0.0;
    let size = select(abs(load_f32(drawn.size, slot)), drawn.style.x * pixel, is_point);
    if size == 0.0 || !is_shown(slot) {
        return Corner(NOWHERE, offset, vec4f(), 1.0);
    }
    let width = max(size, SMALLEST_PIXELS * pixel);

    var along = vec2f(1.0, 0.0);
    var streak = 0.0;
    if unshared(drawn.style.y > 0.0, slot) {
        let motion = load_vec3(drawn.velocity, slot) * drawn.style.y;
        let on_screen = vec2f(dot(motion, view.right), dot(motion, view.up));
        streak = length(on_screen);
        along = select(along, on_screen / streak, streak > 1e-9);
    }
    let spread = 0.5 * (offset.x * (width + streak) * along + offset.y * width * vec2f(-along.y, along.x));
    let clip = to_clip(center + spread.x * view.right + spread.y * view.up);

    let tint = max(tint_of(slot), vec4f());
    if unshared(is_point | (drawn.shaded != 0u), slot) {
        return Corner(clip, offset, vec4f(tint.rgb, 1.0) * saturate(tint.a), min(1.0, 2.0 * pixel / width));
    }
    let coverage = saturate(tint.a) * (size * (size + streak)) / (width * (width + streak));
    return Corner(clip, offset, vec4f(tint.rgb, 1.0 - drawn.style.z) * coverage, 0.75);
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    let inside = saturate((1.0 - length(corner.offset)) / corner.softness);
    return corner.color * inside * inside * (3.0 - 2.0 * inside);
}
