// The generated `ENCODES_SRGB` is set for a host's 8-bit target that does not encode colours itself.

fn encoded(premultiplied: vec4f) -> vec4f {
    if !ENCODES_SRGB {
        return premultiplied;
    }
    // Additive light has no alpha to divide by.
    let alpha = select(premultiplied.a, 1.0, premultiplied.a == 0.0);
    let light = saturate(premultiplied.rgb / alpha);
    let srgb = select(1.055 * pow(light, vec3f(1.0 / 2.4)) - 0.055, 12.92 * light, light <= vec3f(0.0031308));
    return vec4f(srgb * alpha, premultiplied.a);
}
