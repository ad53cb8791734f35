// The background, and a grid on the plane y = 0 that hides nothing below it.

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return screen_corner(index);
}

// How much of a pixel the lines cover. `footprint` is the pixel's size on the ground.
fn lines(place: vec2f, footprint: vec2f, spacing: f32) -> f32 {
    let pixels_away = abs(fract(place / spacing + 0.5) - 0.5) * spacing / footprint;
    // Lines that crowd together fade, instead of shimmering.
    let cover = saturate(1.0 - pixels_away) * saturate(spacing / footprint / 12.0 - 0.25);
    return max(cover.x, cover.y);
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
        let grid = 0.02 * lines(place, footprint, spacing) + 0.03 * lines(place, footprint, 10.0 * spacing);
        let axes = saturate(1.0 - abs(place) / footprint);
        let marks = grid * vec3f(0.9, 1.0, 1.25) + axes.y * vec3f(0.07, 0.0, 0.0) + axes.x * vec3f(0.0, 0.015, 0.1);
        color += marks * saturate(1.35 - 0.35 * depth / view.focus);
    }
    return vec4f(color, 1.0);
}
