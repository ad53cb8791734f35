// The background, and a grid on the plane y = 0 that hides nothing below it.
// Uses draw/view.

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return screen_corner(index);
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let ray = ray_through(pixel.xy);
    let depth = -view.eye.y / ray.y;
    let place = view.eye.xz + depth * ray.xz;
    let footprint = max(fwidth(place), vec2f(1e-9));
    var color = mix(vec3f(0.0055, 0.0065, 0.011), vec3f(0.002, 0.0024, 0.004), saturate(2.0 * abs(ray.y)));
    if depth > 0.0 {
        // A power of ten metres that suits the zoom.
        let spacing = pow(10.0, floor(log2(view.focus * 0.4) / log2(10.0)));
        let grid = 0.02 * grid_lines(place, footprint, spacing) + 0.03 * grid_lines(place, footprint, 10.0 * spacing);
        let axes = saturate(1.0 - abs(place) / footprint);
        let marks = grid * vec3f(0.9, 1.0, 1.25) + axes.y * vec3f(0.07, 0.0, 0.0) + axes.x * vec3f(0.0, 0.015, 0.1);
        color += marks * saturate(1.35 - 0.35 * depth / view.focus);
    }
    return vec4f(color, 1.0);
}
