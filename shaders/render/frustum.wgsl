// Tests spheres against the camera's view and the sun's. The generated code defines CASTS_SHADOW.

import renderer;

// No sprite or strand is drawn thinner than a few pixels.
const MARGIN_PIXELS = 4.0;

struct Sphere {
    center: vec3f,
    radius: f32,
}

fn half_width(slot: u32) -> f32 {
    return 0.5 * abs(width_of(slot)) * max(1.0, 1.0 - taper_of(slot));
}

// A spline through some points leaves their box by less than 0.3 of its diagonal.
fn around_curve(low: vec3f, high: vec3f, thickness: f32) -> Sphere {
    return Sphere(0.5 * (low + high), 0.8 * distance(low, high) + thickness);
}

fn is_behind(plane: vec4f, sphere: Sphere) -> bool {
    return dot(plane, vec4f(sphere.center, 1.0)) < -sphere.radius * length(plane.xyz);
}

// The rows of a projection give the planes of its frustum (Gribb and Hartmann).
fn is_outside(projection: mat4x4f, sphere: Sphere) -> bool {
    let rows = transpose(projection);
    let x = is_behind(rows[3] + rows[0], sphere) | is_behind(rows[3] - rows[0], sphere);
    let y = is_behind(rows[3] + rows[1], sphere) | is_behind(rows[3] - rows[1], sphere);
    return x | y | is_behind(rows[2], sphere) | is_behind(rows[3] - rows[2], sphere);
}

fn is_culled(own: Sphere) -> bool {
    let pixel = max(abs(pixel_at(own.center + view.forward * own.radius)), select(0.0, view.shadow_texel, CASTS_SHADOW));
    let sphere = Sphere(own.center, own.radius + MARGIN_PIXELS * pixel);
    return is_outside(view.to_clip, sphere) && (!CASTS_SHADOW || is_outside(view.to_shadow, sphere));
}
