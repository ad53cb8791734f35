// An emitter's particle storage, one column per attribute. Ids are the first column of `words`.

import bindings;

@group(1) @binding(0) var<storage, read_write> quads: array<vec4u>;
@group(1) @binding(1) var<storage, read_write> words: array<u32>;
// The emitter's part of what dispatch_args.wgsl writes. A uniform is cheaper to read than `state`.
@group(1) @binding(2) var<uniform> own_dispatch_args: array<vec4u, 4>;

// The living particles fill this many slots, from `first_slot` on. In the steps after a fault it is 0.
fn particle_count() -> u32 {
    if INSTANCED {
        return select(state[own_record() + COUNT], 0u, own_dispatch_args[1].w == 0u);
    }
    return own_dispatch_args[1].w;
}

// A lane is one word of an attribute. `lane` packs the first particle's offset above a low bit,
// which is set if the lane is in `quads`.
fn load_lane(lane: u32, slot: u32) -> u32 {
    let start = lane >> 1u;
    if (lane & 1u) != 0u {
        return quads[start / 4u + slot][start % 4u];
    }
    return words[start + slot];
}

fn store_lane(lane: u32, slot: u32, word: u32) {
    let start = lane >> 1u;
    if (lane & 1u) != 0u {
        quads[start / 4u + slot][start % 4u] = word;
    } else {
        words[start + slot] = word;
    }
}

fn copy_particle(slot: u32, destination: u32) {
    copy_particle_at(vec2u(), slot, destination);
}

// `starts` is where the columns begin in `quads` and in `words`.
fn copy_particle_at(starts: vec2u, slot: u32, destination: u32) {
    for (var column = 0u; column < params.quad_columns; column++) {
        let start = starts.x + column * params.capacity;
        quads[start + destination] = quads[start + slot];
    }
    for (var column = 0u; column < params.word_columns; column++) {
        let start = starts.y + column * params.capacity;
        words[start + destination] = words[start + slot];
    }
}
