// A vector field in `assets`: cells per axis, minimum and maximum corner, then one vector per cell,
// with x varying fastest.

import asset_words;

fn field_low(start: u32) -> vec3f {
    return data_vector(start + 3u);
}

fn field_high(start: u32) -> vec3f {
    return data_vector(start + 6u);
}

// Interpolates between cell centres, and clamps to the edge outside the field.
fn field_at(start: u32, position: vec3f) -> vec3f {
    let sides = vec3u(assets[start], assets[start + 1u], assets[start + 2u]);
    let fraction = (position - field_low(start)) / (field_high(start) - field_low(start));
    let place = clamp(fraction * vec3f(sides) - 0.5, vec3f(), vec3f(sides - 1u));
    var sum = vec3f();
    for (var corner = 0u; corner < 8u; corner++) {
        let offset = (vec3u(corner) >> vec3u(0u, 1u, 2u)) & vec3u(1u);
        let cell = min(vec3u(place) + offset, sides - 1u);
        let weights = 1.0 - abs(vec3f(offset) - fract(place));
        sum += weights.x * weights.y * weights.z * data_vector(start + 9u + 3u * ((cell.z * sides.y + cell.y) * sides.x + cell.x));
    }
    return sum;
}
