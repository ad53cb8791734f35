//! Colour conversions. Results are linear, like `Particle.color`, except for the result of `to_srgb`.

/// Converts sRGB to linear. The input is a colour picker's values, divided by 255.
fn from_srgb(srgb: vec3f) -> vec3f {
    return select(pow((max(srgb, vec3f()) + 0.055) / 1.055, vec3f(2.4)), srgb / 12.92, srgb <= vec3f(0.04045));
}

/// Converts linear to sRGB.
fn to_srgb(linear: vec3f) -> vec3f {
    return select(1.055 * pow(max(linear, vec3f(1e-9)), vec3f(1.0 / 2.4)) - 0.055, linear * 12.92, linear <= vec3f(0.0031308));
}

/// Converts hue, saturation and value, each from 0 to 1. The hue wraps around: 0 is red, and 1/3 is green.
fn from_hsv(hue: f32, saturation: f32, value: f32) -> vec3f {
    let from_primary = abs(fract(hue + vec3f(0.5, 1.0 / 6.0, 5.0 / 6.0)) - 0.5);
    return from_srgb(value * mix(vec3f(1.0), saturate(2.0 - 6.0 * from_primary), saturation));
}

/// The perceived brightness of a linear colour.
fn luminance(linear: vec3f) -> f32 {
    return dot(linear, vec3f(0.2126, 0.7152, 0.0722));
}

/// The colour of a hot body, scaled so that the brightest channel is 1. Embers are 1,200 K, and daylight is 6,500 K.
/// The function evaluates Planck's law at one wavelength for each channel.
fn blackbody(kelvin: f32) -> vec3f {
    // The second radiation constant divided by 610, 550 and 460 nm.
    let energy = 1.4388e7 / vec3f(610.0, 550.0, 460.0);
    let glow = (exp(energy / 6500.0) - 1.0) / (exp(energy / max(kelvin, 500.0)) - 1.0);
    return glow / max(glow.r, max(glow.g, glow.b));
}
