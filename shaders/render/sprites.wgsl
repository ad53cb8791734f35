// Sprites with lighting, a material or a soft edge. See plain_sprites.wgsl for the others.

import fragment;
import sprite;

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Varyings {
    return sprite_vertex(index, instance);
}
