// Sprites with no lighting, material or soft edge. They need fewer varyings, which are most of the
// cost of a small sprite.

import sprite;

struct PlainVaryings {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) color: vec4f,
    // As in `Varyings`, but with `glow` last.
    @location(1) place: vec4f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> PlainVaryings {
    let corner = sprite_vertex(index, instance);
    return PlainVaryings(corner.clip, corner.color, vec4f(corner.place.xyz, corner.material_params.z));
}

@fragment
fn fragment(plain: PlainVaryings) -> Fragment {
    var corner = clipped_vertex();
    corner.clip = plain.clip;
    corner.color = plain.color;
    corner.place = plain.place;
    corner.material_params.z = plain.place.w;
    return fragment_at(plain.clip, pixel_of(corner));
}
