// The sky, and a solid ground that fades into its horizon.

import background;
import light;

struct FragmentOutput {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> FragmentOutput {
    let ray = ray_through(pixel.xy);
    let marks = view.scenery.grid * grid_marks(ray);
    if ray.y >= 0.0 || view.eye.y <= view.scenery.ground_height {
        return FragmentOutput(vec4f(sky_color(max(ray.y, 0.0)), 1.0), 0.0);
    }
    let position = view.eye + ray * ground_depth(ray);
    let up = vec3f(0.0, 1.0, 0.0);
    let color = lit(plain_surface(view.scenery.ground, position, up, view.scenery.ground_roughness), sun_visibility(position, up), 0.0);
    let clip = to_clip(position);
    return FragmentOutput(vec4f(mix(view.scenery.horizon, color + marks, ground_share(view.scenery, position)), 1.0), GROUND_BIAS * clip.z / clip.w);
}
