// Sprites with no light, material or soft edge. Less passes from their corners to their pixels, which is most of a small one's cost.
// Uses draw/sprite.

struct PlainCorner {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) color: vec4f,
    // As in `Corner`, but with `glow` last.
    @location(1) place: vec4f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> PlainCorner {
    let corner = sprite_corner(index, instance);
    return PlainCorner(corner.clip, corner.color, vec4f(corner.place.xyz, corner.finish.z));
}

@fragment
fn fragment(plain: PlainCorner) -> @location(0) vec4f {
    var corner = nothing();
    corner.color = plain.color;
    corner.place = plain.place;
    corner.finish.z = plain.place.w;
    return pixel_of(corner);
}
