// The grid that is being drawn.

struct GridStyle {
    corner: vec3f,
    cell_size: f32,
    resolution: vec3u,
    is_volume: u32,
    // Where an attribute starts in `cells`, its components (0 if it is not stored), and its type as in fields.wgsl.
    shown: vec4u,
    glowing: vec4u,
    color: vec3f,
    density: f32,
    glow_color: vec3f,
    detail: f32,
    // For a slice: the values at the ends of the ramp, and where it cuts which axis.
    range: vec2f,
    at: f32,
    axis: u32,
}

@group(1) @binding(0) var<uniform> grid: GridStyle;

fn grid_size() -> vec3f {
    return vec3f(grid.resolution) * grid.cell_size;
}
