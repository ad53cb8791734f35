// Draws a plane through a grid, with the overlay's colour map.

import encode;
import grid;
import view;

@group(1) @binding(1) var shaded: texture_3d<f32>;
@group(1) @binding(2) var linear_sampler: sampler;

struct Varyings {
    @builtin(position) clip: vec4f,
    // From 0 to 1 across the grid.
    @location(0) place: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let normal = vec3f(vec3u(grid.axis) == vec3u(0u, 1u, 2u));
    let corner = quad_corner(index) * 0.5 + 0.5;
    let place = normal * grid.at + normal.yzx * corner.x + normal.zxy * corner.y;
    return Varyings(to_clip(grid_to_world(grid.corner + place * grid_size())), place);
}

@fragment
fn fragment(corner: Varyings) -> @location(0) vec4f {
    if SHOWS_OVERDRAW {
        return ONE_FRAGMENT;
    }
    return encoded(vec4f(ramp_at(textureSampleLevel(shaded, linear_sampler, corner.place, 0.0).a), 1.0));
}
