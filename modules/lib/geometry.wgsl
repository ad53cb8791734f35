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
