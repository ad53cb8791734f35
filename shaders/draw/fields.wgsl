// Reads particles for overlays. Where each attribute lies is data, so one pipeline serves every emitter.
// Uses draw/branch, draw/style.

struct Field {
    // As in kernel/columns.wgsl, or MISSING where `fallback` stands in.
    lanes: vec4u,
    fallback: vec4u,
    // 0 for f32, 1 for i32, and more for u32 and bool.
    scalar: u32,
    // The number of components, or 0 if the emitter has no such attribute.
    size: u32,
}

struct Drawn {
    position: Field,
    size: Field,
    // The overlay's attributes.
    shade: Field,
    arrow: Field,
    label: Field,
    contact: Field,
    // Whether it passes the filter.
    passes: Field,
    // Where the emitter's count of particles is in `state`.
    count: u32,
    links: u32,
    // 1 if particles are coloured by `shade`, and 2 if that is the rest length and they are coloured by their stretch.
    shaded: u32,
    @align(16) style: Style,
}

const MISSING = 0xffffffffu;

@group(1) @binding(0) var<uniform> drawn: Drawn;
@group(1) @binding(1) var<storage> state: array<u32>;
@group(1) @binding(2) var<storage> quads: array<vec4u>;
@group(1) @binding(3) var<storage> words: array<u32>;

fn load_word(lane: u32, fallback: u32, slot: u32) -> u32 {
    if unshared(lane == MISSING, slot) {
        return fallback;
    }
    if unshared((lane & 1u) != 0u, slot) {
        let quad = quads[(lane >> 3u) + slot];
        let pair = select(quad.xy, quad.zw, (lane & 4u) != 0u);
        return select(pair.x, pair.y, (lane & 2u) != 0u);
    }
    return words[(lane >> 1u) + slot];
}

fn load_f32(field: Field, slot: u32) -> f32 {
    return bitcast<f32>(load_word(field.lanes.x, field.fallback.x, slot));
}

fn load_vec3(field: Field, slot: u32) -> vec3f {
    let y = load_word(field.lanes.y, field.fallback.y, slot);
    let z = load_word(field.lanes.z, field.fallback.z, slot);
    return vec3f(load_f32(field, slot), bitcast<f32>(y), bitcast<f32>(z));
}

fn load_words(field: Field, slot: u32) -> vec4u {
    let x = load_word(field.lanes.x, field.fallback.x, slot);
    let y = load_word(field.lanes.y, field.fallback.y, slot);
    let z = load_word(field.lanes.z, field.fallback.z, slot);
    return vec4u(x, y, z, load_word(field.lanes.w, field.fallback.w, slot));
}

fn is_shown(slot: u32) -> bool {
    return load_word(drawn.passes.lanes.x, drawn.passes.fallback.x, slot) != 0u;
}

// A field of any scalar type, as numbers.
fn load_numbers(field: Field, slot: u32) -> vec4f {
    let bits = load_words(field, slot);
    let whole = select(vec4f(bits), vec4f(bitcast<vec4i>(bits)), field.scalar == 1u);
    return select(whole, bitcast<vec4f>(bits), field.scalar == 0u);
}

// What the overlay colours by: a scalar, or the length of a vector.
fn shade_of(slot: u32) -> f32 {
    if unshared(drawn.shaded == 2u, slot) {
        let root = slot - slot % drawn.links;
        let child = min(max(slot, root + 1u), root + drawn.links - 1u);
        let link = distance(load_vec3(drawn.position, child), load_vec3(drawn.position, max(child, root + 1u) - 1u));
        return 100.0 * (link / load_f32(drawn.shade, root) - 1.0);
    }
    let numbers = load_numbers(drawn.shade, slot);
    return select(length(numbers), numbers.x, drawn.shade.size == 1u);
}
