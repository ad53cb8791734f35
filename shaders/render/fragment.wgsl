import surface;

@fragment
fn fragment(corner: Varyings) -> @location(0) vec4f {
    return pixel_of(corner);
}
