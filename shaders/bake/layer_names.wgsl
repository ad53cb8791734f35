// What a frame shows, as `Layer` in src/render/purpose.rs. The generated `LAYER` is one of these.

import view;

const COLOR_LAYER = 0u;
const ALBEDO_LAYER = 1u;
const EMISSION_LAYER = 2u;
const NORMAL_LAYER = 3u;
const MOTION_LAYER = 4u;
const LIGHT_LAYER = 5u;

// With x to the right, y up and z toward the camera.
fn in_view_axes(vector: vec3f) -> vec3f {
    return vector * mat3x3f(view.right, view.up, -view.forward);
}

// As a share of the picture, with y down.
fn motion_in_view(start: vec3f, end: vec3f) -> vec3f {
    let pixels = in_pixels(end - view.eye, max(pixel_at(end), 1e-9)) - in_pixels(start - view.eye, pixel_at(start));
    return vec3f(clamp(pixels / view.size, vec2f(-1.0), vec2f(1.0)), 0.0);
}
