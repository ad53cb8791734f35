// Sprites that need all of their surface.

import fragment;
import sprite;

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Varyings {
    return sprite_vertex(index, instance);
}
