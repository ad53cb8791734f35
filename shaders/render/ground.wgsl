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
    let origin = ray_origin(pixel.xy);
    if ray.y >= 0.0 || origin.y <= view.scenery.ground_height {
        // An orthographic view can start under the ground, and stay there.
        let is_buried = is_orthographic() && origin.y <= view.scenery.ground_height && ray.y <= 1e-6;
        return FragmentOutput(vec4f(sky_color(max(ray.y, 0.0)), 1.0) * view.shows_ground, f32(is_buried));
    }
    let depth = (view.scenery.ground_height - origin.y) / ray.y;
    let position = origin + ray * depth;
    let up = vec3f(0.0, 1.0, 0.0);
    let color = lit(plain_surface(view.scenery.ground, position, up, view.scenery.ground_roughness), sun_visibility(position, up), 0.0);
    let clip = to_clip(position);
    let stored = select(GROUND_BIAS * clip.z / clip.w, view.projection.x * depth / GROUND_BIAS + view.projection.y, is_orthographic());
    return FragmentOutput(vec4f(mix(view.scenery.horizon, color + marks, ground_share(view.scenery, position)), 1.0) * view.shows_ground, saturate(stored));
}
