// Sprites with lighting, a material or a soft edge. See plain_sprites.wgsl for the others.

import sprite;

fn vertex_at(index: u32, instance: u32) -> Varyings {
    return sprite_vertex(index, instance);
}
