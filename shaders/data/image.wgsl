// An image in `assets`: width, height, sRGB pixels, then the cumulative mask weight of each pixel.

import asset_words;

fn image_size(start: u32) -> vec2f {
    return vec2f(vec2u(assets[start], assets[start + 1u]));
}

fn image_pixel(start: u32, pixel: vec2i) -> vec4f {
    let inside = vec2u(clamp(pixel, vec2i(), vec2i(image_size(start)) - 1));
    let texel = unpack4x8unorm(assets[start + 2u + inside.y * assets[start] + inside.x]);
    return vec4f(select(pow((texel.rgb + 0.055) / 1.055, vec3f(2.4)), texel.rgb / 12.92, texel.rgb <= vec3f(0.04045)), texel.a);
}

// Filtering is weighted by alpha, so the colour of transparent pixels does not bleed.
fn image_at(start: u32, uv: vec2f) -> vec4f {
    let place = saturate(uv) * image_size(start) - 0.5;
    var sum = vec4f();
    for (var corner = 0; corner < 4; corner++) {
        let offset = vec2i(corner % 2, corner / 2);
        let weights = 1.0 - abs(vec2f(offset) - fract(place));
        let texel = image_pixel(start, vec2i(floor(place)) + offset);
        sum += weights.x * weights.y * texel.a * vec4f(texel.rgb, 1.0);
    }
    return vec4f(sum.rgb / max(sum.a, 1e-9), sum.a);
}

// Maps three uniform random numbers in 0..1 to a point distributed by the mask's weight.
fn image_point(start: u32, choice: vec3f) -> vec2f {
    let width = assets[start];
    let count = width * assets[start + 1u];
    let index = first_above(start + 2u + count, count, u32(min(saturate(choice.x), 0.99999994) * 2147483648.0));
    return (vec2f(vec2u(index % width, index / width)) + choice.yz) / image_size(start);
}
