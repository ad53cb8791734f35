// Uses draw/surface.

@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    return pixel_of(corner);
}
