//! Where a figure has burnt away. Its material and its embers both ask this, so that they agree.

import noise;

/// Below 0, a point is gone. Texture coordinates move with the skin, so the holes do too.
fn left_at(uv: vec2f, front: f32) -> f32 {
    let place = vec3f(uv, 0.5);
    return 0.45 - 0.17 * uv.y + 0.25 * noise::value(5.0 * place) + 0.05 * noise::value(19.0 * place) - front;
}
