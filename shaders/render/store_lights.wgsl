// Writes one renderer's share of the strongest lights. Here `draws` and `keyed` are the sorted list of
// all renderers' lights, and `sides` is the lights' buffer.

import light_tiles;
import preparing;

// See `light_key` in cull.wgsl.
fn strength_at(rank: u32) -> f32 {
    return bitcast<f32>((~keyed[rank].x >> 12u) << 11u);
}

// Past the limit, the last lights fade with their rank, so that one that drops out is dark already. One that
// is much stronger than those left out is in no such danger.
fn fade_at(rank: u32) -> f32 {
    if draws[LISTED] <= MAX_LIGHTS {
        return 1.0;
    }
    let fading = min(4u * (draws[LISTED] - MAX_LIGHTS), MAX_LIGHTS / 2u);
    return mix(1.0, saturate(f32(MAX_LIGHTS - rank) / f32(fading)), strength_at(MAX_LIGHTS) / strength_at(rank));
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let rank = invocation.x;
    if rank >= draws[LISTED] || keyed[rank].y >> 24u != emitter.style.member {
        return;
    }
    let slot = keyed[rank].y & 0xffffffu;
    sides[2u * rank] = vec4f(position_of(slot), radius_of(slot));
    sides[2u * rank + 1u] = vec4f(light_color_of(slot) * fade_at(rank), source_radius_of(slot));
}
