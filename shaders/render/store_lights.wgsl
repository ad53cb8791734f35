// Writes one renderer's share of the strongest lights. Here `draws` and `keyed` are the sorted list of
// all renderers' lights, and `sides` is the lights' buffer.

import light_tiles;
import preparing;

// The last lights fade with their rank, so that one that drops out of the list is dark already.
const FADING_LIGHTS = 512.0;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let rank = invocation.x;
    if rank >= draws[LISTED] || keyed[rank].y >> 24u != emitter.style.member {
        return;
    }
    let slot = keyed[rank].y & 0xffffffu;
    sides[2u * rank] = vec4f(position_of(slot), radius_of(slot));
    sides[2u * rank + 1u] = vec4f(light_color_of(slot) * saturate(f32(MAX_LIGHTS - rank) / FADING_LIGHTS), source_radius_of(slot));
}
