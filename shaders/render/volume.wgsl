// Ray-marches a grid as smoke. The back faces of its box are drawn, and each pixel marches from the
// front of the box to the first obstacle. The generated code defines `Depth`, which depends on the
// sample count.

import encode;
import grid;
import view;

@group(1) @binding(1) var shaded: texture_3d<f32>;
@group(1) @binding(2) var linear_sampler: sampler;
@group(2) @binding(0) var depths: Depth;

const MAX_STEPS = 256;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    let side = f32(index / 6u % 2u) * 2.0 - 1.0;
    let normal = vec3f(vec3u(index / 12u) == vec3u(0u, 1u, 2u));
    let corner = quad_corner(index % 6u);
    // A mirror would turn the back faces into front faces.
    let winding = select(side, -side, grid.scale < 0.0);
    let place = 0.5 + 0.5 * (normal * side + corner.x * winding * normal.yzx + corner.y * normal.zxy);
    let clip = to_clip(grid_to_world(grid.corner + place * grid_size()));
    // Place the vertex at the near plane, so it always passes the depth test.
    return vec4f(clip.xy, select(0.0001, 0.9999, IS_DEPTH_REVERSED) * clip.w, clip.w);
}

// Noise from waves that are finer than the cells and drift upward. Each wave warps the next, which
// hides the repetition.
fn detail_offset(in_cells: vec3f) -> vec3f {
    let p = in_cells - vec3f(0.0, 0.12 * f32(view.step % 100000u), 0.0);
    let broad = sin(0.83 * p.yzx + 1.3 * sin(0.47 * p.zxy));
    return 0.7 * broad + 0.4 * sin(2.3 * p.zxy + 2.0 * broad.yzx);
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    if SHOWS_OVERDRAW {
        return ONE_FRAGMENT;
    }
    let ray = vector_to_grid(ray_through(pixel.xy));
    let eye = vector_to_grid(ray_origin(pixel.xy) - grid.position);
    let to_low = (grid.corner - eye) / ray;
    let to_high = (grid.corner + grid_size() - eye) / ray;
    let entries = min(to_low, to_high);
    let exits = max(to_low, to_high);
    let near = max(max(entries.x, entries.y), max(entries.z, 0.0));
    let far = min(min(exits.x, exits.y), min(exits.z, depth_from_buffer(textureLoad(depths, min(vec2u(pixel.xy), textureDimensions(depths) - 1u), 0))));
    let steps = clamp(i32((far - near) * length(ray) / grid.cell_size), 2, MAX_STEPS);
    let stride = max(far - near, 0.0) / f32(steps);
    // Jitter the start of each ray, which turns banding into fine noise.
    let offset = pixel_noise(pixel.xy);
    var light = vec3f();
    var through = 1.0;
    for (var taken = 0; taken < steps && through > 0.01; taken++) {
        let in_cells = (eye + ray * (near + (f32(taken) + offset) * stride) - grid.corner) / grid.cell_size;
        let place = (in_cells + grid.detail * detail_offset(in_cells)) / vec3f(grid.resolution);
        let cell = textureSampleLevel(shaded, linear_sampler, place, 0.0) * stride * length(ray) * abs(grid.scale);
        let passes = exp(-cell.a);
        light += through * cell.rgb * select((1.0 - passes) / cell.a, 1.0, cell.a < 1e-3);
        through *= passes;
    }
    return encoded(vec4f(light, 1.0 - through));
}
