//! Fades a textured floor into the horizon, as `[ground]` does.

/// The sky's `horizon`.
var<input> horizon: vec4f;
/// The distance from the origin at which the floor is gone.
@range(1.0, 100.0) @unit("m") var<input> reach: f32 = 12.0;

fn main() {
    let near = exp(-4.0 * dot(Surface.position.xz, Surface.position.xz) / (reach * reach));
    Surface.color = vec4f(Surface.color.rgb * near, 1.0);
    Surface.emission = horizon.rgb * (1.0 - near);
    // Far away it must reflect nothing, and a rough, black metal does not.
    Surface.metallic = 1.0 - near;
    Surface.roughness = mix(1.0, Surface.roughness, near);
}
