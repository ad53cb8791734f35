// Goes through the lights that may reach a point. The generated `HAS_LIGHTS` says whether there are any.

import light_tiles;

// Copies of the two parts of the lights' buffer. A draw has no storage binding to spare, and lavapipe
// reads a texture four times as fast.
@group(0) @binding(6) var light_texture: texture_2d<f32>;
@group(0) @binding(7) var tile_texture: texture_2d<u32>;

const TEXTURE_WIDTH = 2048u;

fn tile_word(at: u32) -> u32 {
    return textureLoad(tile_texture, vec2u(at % TEXTURE_WIDTH, at / TEXTURE_WIDTH), 0).x;
}

fn light_at(index: u32) -> PointLight {
    let texel = vec2u(2u * index % TEXTURE_WIDTH, 2u * index / TEXTURE_WIDTH);
    let place = textureLoad(light_texture, texel, 0);
    let color = textureLoad(light_texture, texel + vec2u(1u, 0u), 0);
    return PointLight(place.xyz, place.w, color.rgb, color.w);
}

// The bits of a tile that are still to come.
struct NearbyLights {
    tile: u32,
    summary: vec2u,
    word: u32,
    bits: u32,
}

// What arrives at a point from one light.
struct Incoming {
    toward: vec3f,
    color: vec3f,
}

fn lights_near(position: vec3f) -> NearbyLights {
    let tile = first_word_of(light_tile_at(view.center + in_pixels(position - view.eye, max(pixel_at(position), 1e-12))));
    return NearbyLights(tile, vec2u(tile_word(tile), tile_word(tile + 1u)), 0u, 0u);
}

fn has_light(nearby: NearbyLights) -> bool {
    return (nearby.summary.x | nearby.summary.y | nearby.bits) != 0u;
}

fn next_light(nearby: ptr<function, NearbyLights>, position: vec3f) -> Incoming {
    if nearby.bits == 0u {
        let is_high = nearby.summary.x == 0u;
        nearby.word = select(firstTrailingBit(nearby.summary.x), 32u + firstTrailingBit(nearby.summary.y), is_high);
        nearby.summary &= nearby.summary - vec2u(1u, u32(is_high));
        nearby.bits = tile_word(nearby.tile + SUMMARY_WORDS + nearby.word);
    }
    let light = light_at(32u * nearby.word + firstTrailingBit(nearby.bits));
    nearby.bits &= nearby.bits - 1u;

    // The inverse square law, with a window that brings it to 0 at the radius.
    let offset = light.position - position;
    let square = max(dot(offset, offset), 1e-12);
    let share = square / (light.radius * light.radius);
    let window = saturate(1.0 - share * share);
    return Incoming(offset * inverseSqrt(square), light.color * (window * window / (square + light.source_radius * light.source_radius)));
}
