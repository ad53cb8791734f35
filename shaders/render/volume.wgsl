// Ray-marches a grid as smoke. The back faces of its box are drawn, and each pixel marches from the
// front of the box to the first obstacle. The generated code defines `Depth`, which depends on the
// sample count.

import depth_buffer;
import encode;
import grid;
import shadows;

@group(1) @binding(1) var shaded: texture_3d<f32>;
@group(1) @binding(2) var linear_sampler: sampler;
@group(2) @binding(0) var depths: Depth;
@group(2) @binding(1) var bends: texture_2d<f32>;

const MAX_STEPS = 256;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    let place = 0.5 + 0.5 * cube_corner(index, grid.scale < 0.0);
    return at_near_plane(to_clip(grid_to_world(grid.corner + place * grid_size())), IS_DEPTH_REVERSED);
}

// Noise from waves that are finer than the cells and drift upward. Each wave warps the next, which
// hides the repetition.
fn detail_offset(in_cells: vec3f) -> vec3f {
    let p = in_cells - vec3f(0.0, 0.12 * f32(view.step % 100000u), 0.0);
    let broad = sin(0.83 * p.yzx + 1.3 * sin(0.47 * p.zxy));
    return 0.7 * broad + 0.4 * sin(2.3 * p.zxy + 2.0 * broad.yzx);
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> Fragment {
    if SHOWS_OVERDRAW {
        return fragment_at(pixel, ONE_FRAGMENT);
    }
    let ray = vector_to_grid(ray_through(pixel.xy));
    let eye = vector_to_grid(ray_origin(pixel.xy) - grid.position);
    let to_low = (grid.corner - eye) / ray;
    let to_high = (grid.corner + grid_size() - eye) / ray;
    let entries = min(to_low, to_high);
    let exits = max(to_low, to_high);
    let near = max(max(entries.x, entries.y), max(entries.z, 0.0));
    let far = min(min(exits.x, exits.y), min(exits.z, scene_depth(pixel.xy, 0u)));
    let split = split_depth(pixel.xy);
    let steps = clamp(i32((far - near) * length(ray) / grid.cell_size), 2, MAX_STEPS);
    let stride = max(far - near, 0.0) / f32(steps);
    // Jitter the start of each ray, which turns banding into fine noise.
    let offset = select(pixel_noise(pixel.xy), 0.5, IS_SHADOW);
    var light = vec3f();
    var moments = vec4f();
    var through = 1.0;
    // `light` and `through` as they are at the distortion.
    var front = vec4f(light, through);
    for (var taken = 0; taken < steps && through > 0.01; taken++) {
        let depth = near + (f32(taken) + offset) * stride;
        let in_cells = (eye + ray * depth - grid.corner) / grid.cell_size;
        let place = (in_cells + grid.detail * detail_offset(in_cells)) / vec3f(grid.resolution);
        let cell = textureSampleLevel(shaded, linear_sampler, place, 0.0) * stride * length(ray) * abs(grid.scale);
        let passes = exp(-cell.a);
        if IS_SHADOW {
            let own = opacity_moments(min(cell.a, 8.0), depth, stride);
            moments = vec4f(moments.xyz + own.xyz, max(moments.w, own.w));
        } else {
            light += through * cell.rgb * select((1.0 - passes) / cell.a, 1.0, cell.a < 1e-3);
        }
        through *= passes;
        front = select(front, vec4f(light, through), depth < split);
    }
    let behind = vec4f(light - front.rgb, front.a - through) / max(front.a, 1e-3);
    return split_fragment(select(encoded(vec4f(light, 1.0 - through)), moments, IS_SHADOW), encoded(behind), encoded(vec4f(front.rgb, 1.0 - front.a)));
}
