// The layout of the lights' buffer: the lights, strongest first, and then a bit for each light in each
// tile of the screen. As in src/render/lights.rs.

import view;

const MAX_LIGHTS = 2048u;
// Along a side of the screen.
const MAX_TILES = 160u;
// A tile starts with a bit for each of its other words that is not 0.
const SUMMARY_WORDS = 2u;
const LIGHT_TILE_WORDS = SUMMARY_WORDS + MAX_LIGHTS / 32u;

struct PointLight {
    position: vec3f,
    radius: f32,
    color: vec3f,
    source_radius: f32,
}

// In pixels.
fn light_tile_side() -> u32 {
    return max((u32(max(view.size.x, view.size.y)) + MAX_TILES - 1u) / MAX_TILES, 8u);
}

// Beyond the screen, the nearest tile.
fn light_tile_at(pixel: vec2f) -> vec2u {
    return vec2u(clamp(pixel, vec2f(), view.size - 1.0) / f32(light_tile_side()));
}

fn first_word_of(tile: vec2u) -> u32 {
    let columns = (u32(view.size.x) + light_tile_side() - 1u) / light_tile_side();
    return (tile.y * columns + tile.x) * LIGHT_TILE_WORDS;
}
