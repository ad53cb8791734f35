//! Smooth random fields. Their features are about one unit wide.

// Three independent random numbers from -1 to 1 for a corner of the lattice.
fn corner_values(corner: vec3i) -> vec3f {
    let cell = bitcast<vec3u>(corner);
    var bits = (cell.x * 0x8da6b343u) ^ (cell.y * 0xd8163841u) ^ (cell.z * 0xcb1ab31fu) ^ 0x9e3779b9u;
    bits = (bits ^ (bits >> 16u)) * 0x7feb352du;
    bits = (bits ^ (bits >> 15u)) * 0x846ca68bu;
    bits ^= bits >> 16u;
    return vec3f(vec3u(bits, bits >> 10u, bits >> 20u) & vec3u(1023u)) / 511.5 - 1.0;
}

/// The values of three independent noise fields at a point, and their derivatives along x, y and z.
struct Sample {
    value: vec3f,
    slopes: mat3x3f,
}

/// Value noise from -1 to 1, with its exact derivatives.
fn sample(p: vec3f) -> Sample {
    let cell = vec3i(floor(p));
    let t = p - floor(p);
    // This easing has zero first and second derivatives at both ends, so the lattice leaves no creases.
    let ease = t * t * t * (t * (6.0 * t - 15.0) + 10.0);
    let ease_slope = 30.0 * t * t * (1.0 - t) * (1.0 - t);

    var sum = Sample();
    for (var index = 0u; index < 8u; index++) {
        let is_far = (vec3u(index) & vec3u(1u, 2u, 4u)) != vec3u(0u);
        let values = corner_values(cell + vec3i(is_far));
        let weight = select(1.0 - ease, ease, is_far);
        let slope = select(-ease_slope, ease_slope, is_far) * weight.yzx * weight.zxy;
        sum.value += values * weight.x * weight.y * weight.z;
        sum.slopes += mat3x3f(values * slope.x, values * slope.y, values * slope.z);
    }
    return sum;
}

/// A vector whose components each run from -1 to 1.
fn vector(p: vec3f) -> vec3f {
    return sample(p).value;
}

/// A number from -1 to 1.
fn value(p: vec3f) -> f32 {
    return vector(p).x;
}

/// A swirling field of about unit length. The field is divergence-free, so particles that follow it do not clump.
fn curl(p: vec3f) -> vec3f {
    // The lattice is tilted, to keep the flow from lining up with the world's axes.
    let tilt = mat3x3f(2.0, 2.0, -1.0, -1.0, 2.0, 2.0, 2.0, -1.0, 2.0) * (1.0 / 3.0);
    let d = sample(tilt * p + 0.37).slopes;
    return 0.6 * vec3f(d[1].z - d[2].y, d[2].x - d[0].z, d[0].y - d[1].x) * tilt;
}

/// Fractal vector noise: each octave has twice the frequency and half the amplitude of the one before. Components stay
/// within -1 to 1.
fn fractal(p: vec3f, octaves: u32) -> vec3f {
    var sum = vec4f();
    var scale = 1.0;
    for (var octave = 0u; octave < octaves; octave++) {
        sum += vec4f(vector(p * scale + 17.3 * f32(octave)), 1.0) / scale;
        scale *= 2.0;
    }
    return sum.xyz / max(sum.w, 1.0);
}

/// Worley noise, which looks like cells or foam: the distance to the nearest of a set of random points, one in each
/// unit cube.
fn cellular(p: vec3f) -> f32 {
    var nearest = 2.0;
    for (var index = 0; index < 27; index++) {
        let cell = vec3i(floor(p)) + vec3i(index, index / 3, index / 9) % 3 - 1;
        nearest = min(nearest, distance(p, vec3f(cell) + 0.5 + 0.5 * corner_values(cell)));
    }
    return nearest;
}

/// Seconds to move noise by. They run up for an hour and then down again, so they stay precise and never jump.
fn clock() -> f32 {
    let hour = u32(round((Engine.time - Engine.wrapped_time) / 3600.0));
    return select(Engine.wrapped_time, 3600.0 - Engine.wrapped_time, hour % 2u == 1u);
}

/// The velocity of a wind at a point. Gusts are `gust_size` wide, travel with the wind, and reach the fraction `gusts`
/// of its speed.
fn gusty(position: vec3f, wind: vec3f, gusts: f32, gust_size: f32) -> vec3f {
    let gust = vector((position - wind * clock()) / max(gust_size, 1e-6));
    return wind + gusts * (wind * gust.x + 0.5 * length(wind) * vec3f(gust.y, 0.3 * gust.x, gust.z));
}
