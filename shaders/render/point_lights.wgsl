// Goes through the lights that may reach a point. The generated `HAS_LIGHTS` says whether there are any.

import light_tiles;

struct Lights {
    all: array<PointLight, MAX_LIGHTS>,
    tiles: array<u32>,
}

@group(0) @binding(6) var<storage> lights: Lights;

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
    return NearbyLights(tile, vec2u(lights.tiles[tile], lights.tiles[tile + 1u]), 0u, 0u);
}

fn has_light(nearby: NearbyLights) -> bool {
    return (nearby.summary.x | nearby.summary.y | nearby.bits) != 0u;
}

fn next_light(nearby: ptr<function, NearbyLights>, position: vec3f) -> Incoming {
    if nearby.bits == 0u {
        let is_high = nearby.summary.x == 0u;
        nearby.word = select(firstTrailingBit(nearby.summary.x), 32u + firstTrailingBit(nearby.summary.y), is_high);
        nearby.summary &= nearby.summary - vec2u(1u, u32(is_high));
        nearby.bits = lights.tiles[nearby.tile + SUMMARY_WORDS + nearby.word];
    }
    let light = lights.all[32u * nearby.word + firstTrailingBit(nearby.bits)];
    nearby.bits &= nearby.bits - 1u;

    // The inverse square law, with a window that brings it to 0 at the radius.
    let offset = light.position - position;
    let square = max(dot(offset, offset), 1e-12);
    let share = square / (light.radius * light.radius);
    let window = saturate(1.0 - share * share);
    return Incoming(offset * inverseSqrt(square), light.color * (window * window / (square + light.source_radius * light.source_radius)));
}
