//! Makes a surface shine where it turns away from the camera.

/// Of the light.
@range(0.0, 1.0) @unit("colour") var<input> color: vec4f = vec4f(0.3, 0.6, 1.0, 1.0);
/// Its brightness at the very edge.
@range(0.0, 20.0) @unit("factor") var<input> intensity: f32 = 2.0;
/// The higher, the thinner the rim.
@range(0.5, 8.0) @unit("factor") var<input> sharpness: f32 = 3.0;

fn main() {
    let edge = 1.0 - min(abs(dot(normalize(Surface.normal), Surface.view)), 0.9999);
    Surface.emission += color.rgb * intensity * pow(edge, sharpness);
}
