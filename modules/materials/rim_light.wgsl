//! Makes a surface glow where it curves away from the camera.

/// The colour of the rim light.
@range(0.0, 1.0) @unit("colour") var<input> color: vec4f = vec4f(0.3, 0.6, 1.0, 1.0);
/// The brightness at the silhouette.
@range(0.0, 20.0) @unit("factor") var<input> intensity: f32 = 2.0;
/// Higher values make the rim thinner.
@range(0.5, 8.0) @unit("factor") var<input> sharpness: f32 = 3.0;

fn main() {
    let edge = 1.0 - min(abs(dot(normalize(Surface.normal), Surface.view)), 0.9999);
    Surface.emission += color.rgb * intensity * pow(edge, sharpness);
}
