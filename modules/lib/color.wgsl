//! Colours. All that these functions give are linear, as `Particle.color` is, except that of `to_srgb`.

/// From the numbers of a colour picker, divided by 255.
fn from_srgb(srgb: vec3f) -> vec3f {
    return select(pow((max(srgb, vec3f()) + 0.055) / 1.055, vec3f(2.4)), srgb / 12.92, srgb <= vec3f(0.04045));
}

/// The way back.
fn to_srgb(linear: vec3f) -> vec3f {
    return select(1.055 * pow(max(linear, vec3f(1e-9)), vec3f(1.0 / 2.4)) - 0.055, linear * 12.92, linear <= vec3f(0.0031308));
}

/// From hue, saturation and value, each from 0 to 1. The hue wraps around: 0 is red, a third is green.
fn from_hsv(hue: f32, saturation: f32, value: f32) -> vec3f {
    let from_primary = abs(fract(hue + vec3f(0.5, 1.0 / 6.0, 5.0 / 6.0)) - 0.5);
    return from_srgb(value * mix(vec3f(1.0), saturate(2.0 - 6.0 * from_primary), saturation));
}

/// How bright it looks.
fn luminance(linear: vec3f) -> f32 {
    return dot(linear, vec3f(0.2126, 0.7152, 0.0722));
}

/// The glow of something hot, with its brightest channel at 1: embers are 1,200 K, and daylight is 6,500 K.
/// It takes Planck's law at one wavelength for each channel.
fn blackbody(kelvin: f32) -> vec3f {
    // The second radiation constant over 610, 550 and 460 nm.
    let energy = 1.4388e7 / vec3f(610.0, 550.0, 460.0);
    let glow = (exp(energy / 6500.0) - 1.0) / (exp(energy / max(kelvin, 500.0)) - 1.0);
    return glow / max(glow.r, max(glow.g, glow.b));
}
