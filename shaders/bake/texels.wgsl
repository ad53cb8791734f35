// Lets a vertex shader hand words to the CPU: each vertex is a point on one texel of the target. A compute
// shader would need one storage binding more than there are.

import surface;

struct Texel {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) words: vec4u,
}

fn texel_at(index: u32, words: vec4u) -> Texel {
    let place = (vec2f(vec2u(index % u32(view.size.x), index / u32(view.size.x))) + 0.5) / view.size;
    return Texel(vec4f(2.0 * place.x - 1.0, 1.0 - 2.0 * place.y, 0.5, 1.0), words);
}

// The slot of one of an item's particles.
fn slot_in(item: u32, nth: u32) -> u32 {
    if IS_BY_BIRTH {
        return load_joint(item).slot;
    }
    return item * emitter.style.particles_per_item + nth;
}

@fragment
fn fragment(texel: Texel) -> @location(0) vec4u {
    return texel.words;
}
