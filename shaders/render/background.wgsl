// Shared by `sky.wgsl` and `ground.wgsl`: a fullscreen triangle, the sky colour and the ground
// grid.

import view;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen_vertex(index);
}

fn sky_color(height: f32) -> vec3f {
    return mix(view.scenery.horizon, view.scenery.top, 1.0 - exp(-4.0 * height));
}

// The depth at which a ray hits the ground. Negative if the hit is behind the camera.
fn ground_depth(ray: vec3f) -> f32 {
    return (view.scenery.ground_height - view.eye.y) / ray.y;
}

// The two axes, and grid lines whose spacing is a power of ten metres that suits the zoom.
fn grid_marks(ray: vec3f) -> vec3f {
    let depth = ground_depth(ray);
    let place = view.eye.xz + depth * ray.xz;
    let footprint = max(fwidth(place), vec2f(1e-9));
    let spacing = pow(10.0, floor(log2(view.focus * 0.4) / log2(10.0)));
    let grid = 0.025 * grid_lines(place, footprint, spacing) + 0.035 * grid_lines(place, footprint, 10.0 * spacing);
    let axes = saturate(1.0 - abs(place) / footprint);
    let marks = grid * vec3f(0.9, 1.0, 1.25) + axes.y * vec3f(0.07, 0.0, 0.0) + axes.x * vec3f(0.0, 0.015, 0.1);
    return select(vec3f(), marks * saturate(1.35 - 0.35 * depth / view.focus), depth > 0.0);
}
