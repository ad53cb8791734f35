// Bloom: blends one level into the next larger one. The blend conserves energy.

import fullscreen;

const WEIGHT = 0.68;

@fragment
fn fragment(corner: Varyings) -> @location(0) vec4f {
    return vec4f(blurred(corner.uv, 0.7), 1.0) * WEIGHT;
}
