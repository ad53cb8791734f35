// The grid that is being drawn.

import rotation;

struct GridStyle {
    corner: vec3f,
    cell_size: f32,
    resolution: vec3u,
    is_volume: u32,
    // An attribute's offset in `cells`, its component count (0 if it is not stored), and its scalar
    // type as in accessors.wgsl.
    shown: vec4u,
    glowing: vec4u,
    color: vec3f,
    density: f32,
    glow_color: vec3f,
    detail: f32,
    // For a slice: the value range of the colour map, the axis that it cuts, and where.
    range: vec2f,
    at: f32,
    axis: u32,
    // The emitter's transform, if the grid follows it. `corner` and `cell_size` are in that space.
    position: vec3f,
    scale: f32,
    orientation: vec4f,
    casts_shadow: u32,
    // The attribute `velocity`, like `shown`.
    @align(16) velocity: vec4u,
}

@group(1) @binding(0) var<uniform> grid: GridStyle;

fn grid_size() -> vec3f {
    return vec3f(grid.resolution) * grid.cell_size;
}

fn grid_to_world(point: vec3f) -> vec3f {
    return grid.position + rotate(grid.orientation, point * grid.scale);
}

fn vector_to_grid(vector: vec3f) -> vec3f {
    return rotate(inverse_rotation(grid.orientation), vector) / select(grid.scale, 1e-9, grid.scale == 0.0);
}
