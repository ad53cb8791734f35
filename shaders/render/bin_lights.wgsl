// Marks the tiles of the screen that each light reaches. A workgroup handles one light.

import light_tiles;

struct Lights {
    all: array<PointLight, MAX_LIGHTS>,
    tiles: array<atomic<u32>>,
}

// As `draws` in sort/sort_buffers.wgsl.
@group(1) @binding(0) var<storage> header: array<vec4u, 2>;
@group(1) @binding(1) var<storage, read_write> lights: Lights;

const THREADS = 32u;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    if group.x >= header[1].y {
        return;
    }
    let light = lights.all[group.x];
    // The screen's rectangle around the light's cube. One that reaches behind the camera may cover anything.
    let near = pixel_at(light.position - view.forward * light.radius);
    let far = pixel_at(light.position + view.forward * light.radius);
    let middle = in_pixels(light.position - view.eye, 1.0);
    let reach = light.radius / vec2f(view.pixel_aspect, 1.0);
    let is_around = near < 1e-9;
    let first = light_tile_at(select(view.center + min((middle - reach) / near, (middle - reach) / far), vec2f(), is_around));
    let last = light_tile_at(select(view.center + max((middle + reach) / near, (middle + reach) / far), view.size, is_around));

    let side = f32(light_tile_side());
    let margin = 0.5 * side * length(vec2f(view.pixel_aspect, 1.0)) * far;
    let count = last - first + 1u;
    for (var nth = thread; nth < count.x * count.y; nth += THREADS) {
        let tile = first + vec2u(nth % count.x, nth / count.x);
        let pixel = (vec2f(tile) + 0.5) * side;
        let off_ray = cross(light.position - ray_origin(pixel), normalize(ray_through(pixel)));
        if length(off_ray) <= light.radius + margin {
            let word = group.x / 32u;
            atomicOr(&lights.tiles[first_word_of(tile) + word / 32u], 1u << (word % 32u));
            atomicOr(&lights.tiles[first_word_of(tile) + SUMMARY_WORDS + word], 1u << (group.x % 32u));
        }
    }
}
