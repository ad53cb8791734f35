// Halves the image, for the bloom.
// Uses develop/common.

@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    return vec4f(blurred(corner.uv, 0.75), 1.0);
}
