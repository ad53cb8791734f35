// Rotations as unit quaternions.

fn rotate(q: vec4f, v: vec3f) -> vec3f {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

fn inverse_rotation(q: vec4f) -> vec4f {
    return vec4f(-q.xyz, q.w);
}

// The rotation `first`, followed by `second`.
fn rotation_product(second: vec4f, first: vec4f) -> vec4f {
    return vec4f(second.w * first.xyz + first.w * second.xyz + cross(second.xyz, first.xyz), second.w * first.w - dot(second.xyz, first.xyz));
}
