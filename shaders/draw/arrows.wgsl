// An arrow along a vector attribute: six vertices of shaft and three of head.

// More would hide each other, so a larger emitter shows them for every 2nd, 4th, … id.
const MOST_ARROWS = 1024u;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    let slot = index / 9u;
    let skipped_bits = 32u - countLeadingZeros(state[drawn.count] / MOST_ARROWS);
    if extractBits(words[slot], 0u, skipped_bits) != 0u {
        return NOWHERE;
    }
    let start = load_vec3(drawn.position, slot);
    let longest = max(from_ordered(view.extent.z), 1e-30);
    let tail = to_clip(start);
    let tip = to_clip(start + load_numbers(drawn.arrow, slot).xyz / longest * view.arrow_length);
    let tail_pixel = tail.xy / tail.w * 0.5 * view.size;
    let span = tip.xy / tip.w * 0.5 * view.size - tail_pixel;
    let pixels = length(span);
    if min(tail.w, tip.w) <= 0.0 || !(pixels > 0.5) {
        return NOWHERE;
    }

    let scale = max(1.0, view.size.y / 900.0);
    let head = min(7.0 * scale, 0.5 * pixels);
    let corner = quad_corner(index % 9u % 6u);
    var place = vec2f((corner.x * 0.5 + 0.5) * (pixels - head), corner.y * 0.6 * scale);
    if index % 9u >= 6u {
        let side = f32(index % 3u) - 1.0;
        place = vec2f(pixels - head * abs(side), 0.4 * head * side);
    }
    let along = span / pixels;
    return vec4f((tail_pixel + place.x * along + place.y * vec2f(-along.y, along.x)) * 2.0 / view.size, 1.0, 1.0);
}

@fragment
fn fragment() -> @location(0) vec4f {
    return vec4f(0.85, 0.9, 1.0, 1.0) * 0.8;
}
