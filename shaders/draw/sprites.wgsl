// Sprites that need all of their surface.
// Uses draw/sprite, draw/fragment.

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Corner {
    return sprite_corner(index, instance);
}
