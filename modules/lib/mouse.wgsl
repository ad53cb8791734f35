//! Where the mouse points.

/// The point under the mouse that is as far into the view as `beside`.
fn level_with(beside: vec3f) -> vec3f {
    let depth = dot(beside - Engine.mouse_origin, Engine.camera_forward);
    return Engine.mouse_origin + Engine.mouse_direction * depth / max(dot(Engine.mouse_direction, Engine.camera_forward), 1e-3);
}
