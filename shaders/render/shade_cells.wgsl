// Copies a grid into a texture for fast sampling. For a volume, a texel holds emission per metre
// and extinction. For a slice, it holds the value's position on the colour map. The generated
// `ONLY_DENSITY` is set before a volume casts its shadow, which its own light depends on.

import grid;
import light;

@group(1) @binding(1) var<storage> cells: array<u32>;
@group(1) @binding(2) var shaded: texture_storage_3d<rgba16float, write>;

const SHADOW_STEPS = 14u;

// A number, or the length of a vector.
fn value_at(place: vec4u, cell: vec3u) -> f32 {
    let at = place.x + ((cell.z * grid.resolution.y + cell.y) * grid.resolution.x + cell.x) * place.y;
    var number = 0.0;
    var squares = 0.0;
    for (var word = 0u; word < place.y; word++) {
        let bits = cells[at + word];
        number = select(select(f32(bits), f32(bitcast<i32>(bits)), place.z == 1u), bitcast<f32>(bits), place.z == 0u);
        squares += number * number;
    }
    return select(sqrt(squares), number, place.y == 1u);
}

// The transmittance from the sun to a cell. Steps grow with distance, because distant smoke casts
// soft shadows.
fn sunlight(cell: vec3u) -> f32 {
    var place = vec3f(cell) + 0.5;
    let toward_sun = normalize(vector_to_grid(view.scenery.sun));
    var stopped = 0.0;
    for (var taken = 0u; taken < SHADOW_STEPS; taken++) {
        let stride = 1.0 + 0.25 * f32(taken);
        place += toward_sun * stride;
        if any(place >= vec3f(grid.resolution)) || any(place < vec3f()) {
            break;
        }
        stopped += max(value_at(grid.shown, vec3u(place)), 0.0) * stride;
    }
    return exp(-stopped * grid.density * grid.cell_size * abs(grid.scale));
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let row = invocation.x / grid.resolution.x;
    let cell = vec3u(invocation.x % grid.resolution.x, row % grid.resolution.y, row / grid.resolution.y);
    if cell.z >= grid.resolution.z {
        return;
    }
    let value = value_at(grid.shown, cell);
    var texel = vec4f(saturate((value - grid.range.x) / (grid.range.y - grid.range.x)));
    if grid.is_volume != 0u {
        let stops = max(value, 0.0) * grid.density;
        var light = mix(view.scenery.bounce, view.scenery.ambient, 0.8);
        if !ONLY_DENSITY && stops > 1e-3 {
            let position = grid_to_world(grid.corner + (vec3f(cell) + 0.5) * grid.cell_size);
            // Smoke scatters light mostly forward, so it is brightest when lit from behind.
            let onward = dot(normalize(position - view.eye), view.scenery.sun) * 0.5 + 0.5;
            // If the volume is in the opacity map, both know of the same smoke.
            let past = vec2f(sunlight(cell), past_blended(position));
            let past_smoke = select(past.x * past.y, min(past.x, past.y), grid.casts_shadow != 0u);
            light += view.scenery.sunlight * past_smoke * past_opaque(position, vec3f()) * (0.8 + 1.2 * onward * onward * onward);
            if HAS_LIGHTS {
                var nearby = lights_near(position);
                while has_light(nearby) {
                    light += next_light(&nearby, position).color;
                }
            }
        }
        let heat = max(value_at(grid.glowing, cell), 0.0);
        texel = vec4f(grid.color * light * stops + grid.glow_color * heat * heat * grid.density, stops);
    }
    textureStore(shaded, cell, min(texel, vec4f(MAX_RADIANCE)));
}
