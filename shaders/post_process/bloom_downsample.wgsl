// Bloom: downsamples the image to half its size.

import fullscreen;

@fragment
fn fragment(corner: Varyings) -> @location(0) vec4f {
    return vec4f(blurred(corner.uv, 0.75), 1.0);
}
