//! Small helpers for vectors, which stay finite when a vector is zero.

/// The unit vector along `v`, or `fallback` if `v` is zero.
fn direction_or(v: vec3f, fallback: vec3f) -> vec3f {
    return select(fallback, normalize(v), dot(v, v) > 1e-30);
}

/// `v`, shortened if it is longer than `most`.
fn limited(v: vec3f, most: f32) -> vec3f {
    return v * saturate(most / max(length(v), 1e-15));
}

/// The component of `v` that is perpendicular to the unit vector `axis`.
fn across(v: vec3f, axis: vec3f) -> vec3f {
    return v - axis * dot(v, axis);
}

/// The point on the segment from `start` to `end` that is nearest to `p`.
fn nearest_on_segment(p: vec3f, start: vec3f, end: vec3f) -> vec3f {
    let span = end - start;
    return start + span * saturate(dot(p - start, span) / max(dot(span, span), 1e-30));
}

/// 1 at distance 0, falling linearly to 0 at `radius`.
fn falloff(away: f32, radius: f32) -> f32 {
    return saturate(1.0 - away / max(radius, 1e-15));
}

/// The cosine and the sine of an angle in radians. WGSL lets `cos` and `sin` be off by 5e-4, which is 5 cm at 100 m.
/// These are within 1e-6 on every driver, for angles of a few turns.
fn cos_sin(angle: f32) -> vec2f {
    // Taylor series, around the nearest quarter turn.
    let quarters = round(angle / radians(90.0));
    let x = angle - quarters * radians(90.0);
    let s = x * x;
    let cosine = 1.0 + s * (-1.0 / 2.0 + s * (1.0 / 24.0 + s * (-1.0 / 720.0 + s * (1.0 / 40320.0))));
    let sine = x + x * s * (-1.0 / 6.0 + s * (1.0 / 120.0 + s * (-1.0 / 5040.0 + s * (1.0 / 362880.0))));
    let turned = select(vec2f(cosine, sine), vec2f(-sine, cosine), (i32(quarters) & 1) != 0);
    return select(turned, -turned, (i32(quarters) & 2) != 0);
}

/// The angle from the x axis to `v`, in radians. Unlike `atan2` on some drivers, it is right for a y of -0.
fn angle_of(v: vec2f) -> f32 {
    return atan2(abs(v.y), v.x) * select(1.0, -1.0, v.y < 0.0);
}
