// Reads particle attributes for overlays. Their locations are uniforms, so one pipeline serves
// every emitter.

import non_uniform;
import style;
import transforms;
import work_lists;

struct Accessor {
    // Lanes as in kernel/columns.wgsl. A MISSING lane reads `fallback` instead.
    lanes: vec4u,
    fallback: vec4u,
    // 0 for f32, 1 for i32, and more for u32 and bool.
    scalar: u32,
    // The number of components, or 0 if the emitter has no such attribute.
    size: u32,
}

struct EmitterUniform {
    position: Accessor,
    size: Accessor,
    // The overlay's attributes.
    shade: Accessor,
    arrow: Accessor,
    label: Accessor,
    contact: Accessor,
    orientation: Accessor,
    tie: Accessor,
    // For a chain that forks or breaks.
    parent: Accessor,
    broken: Accessor,
    // Whether the particle passes the filter.
    passes: Accessor,
    // Where the emitter's count of particles is in `state`.
    count: u32,
    links: u32,
    // 1 to colour particles by `shade`. 2 to colour them by link stretch, with `shade` as rest
    // length.
    shaded: u32,
    // If bounds.wgsl measures the emitter: where its box is in the measurements. Otherwise 0.
    drawn_bounds: u32,
    // In an effect: where the emitter's work lists and the number of places in use are in `state`, and
    // the number of places. Otherwise `lists` is MISSING.
    lists: u32,
    in_use: u32,
    places: u32,
    // The slots of each place.
    room: u32,
    // If the particles are local: the first place's transform in `state`, and the words to the next's.
    space: u32,
    block_words: u32,
    @align(16) style: Style,
}

const MISSING = 0xffffffffu;

@group(1) @binding(0) var<uniform> emitter: EmitterUniform;
@group(1) @binding(1) var<storage> state: array<u32>;
@group(1) @binding(2) var<storage> quads: array<vec4u>;
@group(1) @binding(3) var<storage> words: array<u32>;

// The slot of the nth living particle, counting through all instances.
fn living_slot(nth: u32) -> u32 {
    if non_uniform(emitter.lists == MISSING, nth) {
        return nth;
    }
    let found = find_work(emitter.lists, PARTICLE_LIST, emitter.places, state[emitter.in_use], emitter.room, nth);
    return found.x * emitter.room + found.y;
}

// From the space that a particle is stored in to the world.
fn space_of(slot: u32) -> Transform {
    if non_uniform(emitter.space == MISSING, slot) {
        return NO_TRANSFORM;
    }
    return load_transform(emitter.space + slot / emitter.room * emitter.block_words);
}

fn world_position(slot: u32) -> vec3f {
    return transform_point(space_of(slot), load_vec3(emitter.position, slot));
}
fn load_word(lane: u32, fallback: u32, slot: u32) -> u32 {
    if non_uniform(lane == MISSING, slot) {
        return fallback;
    }
    if non_uniform((lane & 1u) != 0u, slot) {
        let quad = quads[(lane >> 3u) + slot];
        let pair = select(quad.xy, quad.zw, (lane & 4u) != 0u);
        return select(pair.x, pair.y, (lane & 2u) != 0u);
    }
    return words[(lane >> 1u) + slot];
}

fn load_f32(accessor: Accessor, slot: u32) -> f32 {
    return bitcast<f32>(load_word(accessor.lanes.x, accessor.fallback.x, slot));
}

fn load_vec3(accessor: Accessor, slot: u32) -> vec3f {
    let y = load_word(accessor.lanes.y, accessor.fallback.y, slot);
    let z = load_word(accessor.lanes.z, accessor.fallback.z, slot);
    return vec3f(load_f32(accessor, slot), bitcast<f32>(y), bitcast<f32>(z));
}

fn load_words(accessor: Accessor, slot: u32) -> vec4u {
    let x = load_word(accessor.lanes.x, accessor.fallback.x, slot);
    let y = load_word(accessor.lanes.y, accessor.fallback.y, slot);
    let z = load_word(accessor.lanes.z, accessor.fallback.z, slot);
    return vec4u(x, y, z, load_word(accessor.lanes.w, accessor.fallback.w, slot));
}

fn is_shown(slot: u32) -> bool {
    return load_word(emitter.passes.lanes.x, emitter.passes.fallback.x, slot) != 0u;
}

// Loads an attribute of any scalar type as floats.
fn load_numbers(accessor: Accessor, slot: u32) -> vec4f {
    let bits = load_words(accessor, slot);
    let whole = select(vec4f(bits), vec4f(bitcast<vec4i>(bits)), accessor.scalar == 1u);
    return select(whole, bitcast<vec4f>(bits), accessor.scalar == 0u);
}

// What the overlay colours by: a scalar, or the length of a vector.
fn shade_of(slot: u32) -> f32 {
    if non_uniform(emitter.shaded == 2u, slot) {
        let root = slot - slot % emitter.links;
        let child = min(max(slot, root + 1u), root + emitter.links - 1u);
        let in_tree = root + load_word(emitter.parent.lanes.x, 0u, child);
        let parent = select(max(child, root + 1u) - 1u, in_tree, emitter.parent.size > 0u);
        let link = distance(load_vec3(emitter.position, child), load_vec3(emitter.position, parent));
        // A solver whose links are all equal writes only the root's rest length.
        let own = load_f32(emitter.shade, child);
        let stretch = link / select(load_f32(emitter.shade, root), own, own > 0.0) - 1.0;
        return select(100.0 * stretch, 0.0, load_word(emitter.broken.lanes.x, 0u, child) != 0u);
    }
    let numbers = load_numbers(emitter.shade, slot);
    return select(length(numbers), numbers.x, emitter.shade.size == 1u);
}
