//! Uniformly distributed random points and directions.

import geometry;

const TAU = 6.28318530718;

/// A rotation that takes the z axis to `axis`, or to straight up if `axis` is zero.
fn basis(axis: vec3f) -> mat3x3f {
    let z = select(vec3f(0.0, 1.0, 0.0), normalize(axis), dot(axis, axis) > 0.0);
    let x = normalize(cross(select(vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0), abs(z.y) > 0.9), z));
    return mat3x3f(x, cross(z, x), z);
}

/// A point on the unit circle.
fn on_circle() -> vec2f {
    return geometry::cos_sin(TAU * random());
}

/// A point in the unit circle.
fn in_disc() -> vec2f {
    return on_circle() * sqrt(random());
}

/// A unit vector within `half_angle` radians of the z axis.
fn in_cone(half_angle: f32) -> vec3f {
    // Slices of a sphere that are equally thick have equal areas.
    let z = mix(1.0, geometry::cos_sin(half_angle).x, random());
    return vec3f(on_circle() * sqrt(max(1.0 - z * z, 0.0)), z);
}

/// A unit vector in any direction.
fn on_sphere() -> vec3f {
    return in_cone(0.5 * TAU);
}

/// A point in the cube from -0.5 to 0.5.
fn in_cube() -> vec3f {
    return vec3f(random(), random(), random()) - 0.5;
}
