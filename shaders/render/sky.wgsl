// Draws the background when the ground is not solid. The grid does not hide what is below it.

import background;

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let ray = ray_through(pixel.xy);
    return vec4f(sky_color(abs(ray.y)) + view.scenery.grid * grid_marks(ray), 1.0);
}
