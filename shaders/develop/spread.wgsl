// Blends a level of the bloom into the next larger. No light is added or lost.
// Uses develop/common.

const SHARE = 0.68;

@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    return vec4f(blurred(corner.uv, 0.7), 1.0) * SHARE;
}
