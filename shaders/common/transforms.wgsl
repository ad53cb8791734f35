// The transform of an emitter or an instance: a uniform scale, then a rotation, then a translation.

import rotation;

struct Transform {
    position: vec3f,
    scale: f32,
    orientation: vec4f,
}

const TRANSFORM_WORDS = 8u;
const NO_TRANSFORM = Transform(vec3f(), 1.0, vec4f(0.0, 0.0, 0.0, 1.0));

fn transform_of_words(first: vec4u, second: vec4u) -> Transform {
    return Transform(bitcast<vec3f>(first.xyz), bitcast<f32>(first.w), bitcast<vec4f>(second));
}

fn load_transform(at: u32) -> Transform {
    let first = vec4u(state[at], state[at + 1u], state[at + 2u], state[at + 3u]);
    return transform_of_words(first, vec4u(state[at + 4u], state[at + 5u], state[at + 6u], state[at + 7u]));
}

fn transform_vector(transform: Transform, vector: vec3f) -> vec3f {
    return rotate(transform.orientation, vector * transform.scale);
}

fn transform_point(transform: Transform, point: vec3f) -> vec3f {
    return transform.position + transform_vector(transform, point);
}

// A scale of 0 has no inverse, so every vector then becomes 0.
fn untransform_vector(transform: Transform, vector: vec3f) -> vec3f {
    return select(rotate(inverse_rotation(transform.orientation), vector) / transform.scale, vec3f(), abs(transform.scale) < 1e-6);
}

fn untransform_point(transform: Transform, point: vec3f) -> vec3f {
    return untransform_vector(transform, point - transform.position);
}

// A negative scale mirrors a direction.
fn transform_direction(transform: Transform, direction: vec3f) -> vec3f {
    return rotate(transform.orientation, select(direction, -direction, transform.scale < 0.0));
}

// No rotation is a mirror. Half a turn about y at least gives the mirrored z, which a particle faces.
fn transform_orientation(transform: Transform, orientation: vec4f) -> vec4f {
    return rotation_product(transform.orientation, select(orientation, orientation.zwxy * vec4f(-1.0, 1.0, 1.0, -1.0), transform.scale < 0.0));
}

fn composed(outer: Transform, inner: Transform) -> Transform {
    return Transform(transform_point(outer, inner.position), outer.scale * inner.scale, rotation_product(outer.orientation, inner.orientation));
}

// The transform a fraction of the way back from `now` to `before`.
fn transform_between(now: Transform, before: Transform, back: f32) -> Transform {
    let near = select(before.orientation, -before.orientation, dot(before.orientation, now.orientation) < 0.0);
    let orientation = select(normalize(mix(now.orientation, near, back)), now.orientation, back == 0.0 || all(near == now.orientation));
    return Transform(now.position + (before.position - now.position) * back, now.scale + (before.scale - now.scale) * back, orientation);
}
