// Copies a grid into a texture for fast sampling. For a volume, a texel holds emission per metre
// and extinction. For a slice, it holds the value's position on the colour map. The generated
// `ONLY_DENSITY` is set before a volume casts its shadow, which its own light depends on.

import grid;
import layer_names;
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

// Toward thinner smoke. Even smoke has none.
fn cell_normal(cell: vec3u) -> vec3f {
    var slope = vec3f();
    for (var axis = 0u; axis < 3u; axis++) {
        let step = vec3u(vec3u(axis) == vec3u(0u, 1u, 2u));
        slope[axis] = value_at(grid.shown, max(cell, step) - step) - value_at(grid.shown, min(cell + step, grid.resolution - 1u));
    }
    return rotate(grid.orientation, slope * sign(grid.scale)) / (length(slope) + 1e-6);
}

fn cell_velocity(cell: vec3u) -> vec3f {
    let at = grid.velocity.x + 3u * ((cell.z * grid.resolution.y + cell.y) * grid.resolution.x + cell.x);
    let stored = bitcast<vec3f>(vec3u(cells[at], cells[at + 1u], cells[at + 2u]));
    return select(vec3f(), rotate(grid.orientation, stored * grid.scale), grid.velocity.y == 3u && grid.velocity.z == 0u);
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
        let position = grid_to_world(grid.corner + (vec3f(cell) + 0.5) * grid.cell_size);
        if !ONLY_DENSITY && stops > 1e-3 && (LAYER == COLOR_LAYER || LAYER == LIGHT_LAYER) {
            // Smoke scatters light mostly forward, so it is brightest when lit from behind.
            let onward = dot(-normalize(toward_eye(position)), view.scenery.sun) * 0.5 + 0.5;
            // If the volume is in the opacity map, both know of the same smoke.
            let past = vec2f(sunlight(cell), past_blended(position));
            let past_smoke = select(past.x * past.y, min(past.x, past.y), grid.casts_shadow != 0u);
            light += view.scenery.sunlight * past_smoke * past_opaque(position, vec3f()) * select(0.8 + 1.2 * onward * onward * onward, 1.0, LAYER == LIGHT_LAYER);
            if HAS_LIGHTS {
                var nearby = lights_near(position);
                while has_light(nearby) {
                    light += next_light(&nearby, position).color;
                }
            }
        }
        let heat = max(value_at(grid.glowing, cell), 0.0);
        let glow = grid.glow_color * heat * heat * grid.density;
        // Fire without smoke moves too.
        let weight = max(stops, min(max(glow.r, max(glow.g, glow.b)), 100.0));
        texel = vec4f(grid.color * light * stops + glow, stops);
        if LAYER == ALBEDO_LAYER {
            texel = vec4f(grid.color, 1.0) * stops;
        } else if LAYER == EMISSION_LAYER {
            texel = vec4f(glow, stops);
        } else if LAYER == NORMAL_LAYER {
            texel = vec4f(in_view_axes(cell_normal(cell)), 1.0) * weight;
        } else if LAYER == MOTION_LAYER {
            texel = vec4f(motion_in_view(position, position + cell_velocity(cell) * view.frame_seconds), 1.0) * weight;
        } else if LAYER == LIGHT_LAYER {
            texel = vec4f(light, 1.0) * stops;
        }
    }
    textureStore(shaded, cell, min(texel, vec4f(MAX_RADIANCE)));
}
