// Writes each vertex of each listed item, as `DrawnVertex` in src/render/geometry_reader.rs.

import texels;

const TEXELS = 4u;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Texel {
    let nth = index / TEXELS / emitter.style.vertices;
    let corner = vertex_at(index / TEXELS % (emitter.style.vertices * emitter.style.batch), nth / emitter.style.batch);
    let slot = slot_in(item_at(nth), 0u);
    enter_slot(slot);
    let is_there = corner.clip.z >= 0.0;
    var texels = array(
        vec4u(bitcast<vec3u>(corner.position), id_of(slot)),
        vec4u(bitcast<vec3u>(corner.normal), instance_number()),
        bitcast<vec4u>(corner.color),
        vec4u(bitcast<vec2u>(corner.place.xy), u32(is_there), 0u),
    );
    return texel_at(index, texels[index % TEXELS]);
}
