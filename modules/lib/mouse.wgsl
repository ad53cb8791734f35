//! Converts the mouse position to a point in the world.

/// The point under the mouse that has the same view depth as `beside`.
fn level_with(beside: vec3f) -> vec3f {
    let depth = dot(beside - Engine.mouse_origin, Engine.camera_forward);
    return Engine.mouse_origin + Engine.mouse_direction * depth / max(dot(Engine.mouse_direction, Engine.camera_forward), 1e-3);
}
