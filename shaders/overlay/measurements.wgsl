// The output of the overlay's compute jobs. Each job strides over one emitter's particles.

import accessors;
import ordered;
import view;

struct Label {
    // A hash, so that the CPU can sort the labels in a stable order.
    rank: vec2u,
    position: array<f32, 3>,
    // Four times the component count, plus the scalar type.
    shape: u32,
    words: array<u32, 4>,
}

struct Measurements {
    // The indirect draw arguments for the lines.
    vertices: atomic<u32>,
    rest_of_draw: array<u32, 3>,
    // Maxima, as `to_ordered` gives them: -lowest shade, highest shade, longest arrow.
    extent: array<atomic<u32>, 3>,
    shown: atomic<u32>,
    label_count: atomic<u32>,
    debug_lines: u32,
    padding: vec2u,
    histogram: array<atomic<u32>, BINS>,
    labels: array<Label, MAX_LABELS>,
    // For each emitter, maxima of the negated position and of the position.
    bounds: array<atomic<u32>>,
}

// Where the emitter's neighbour grid, and the debug lines, are in `shared_data`.
struct Offsets {
    starts: u32,
    positions: u32,
    cell_size: f32,
    published_count: u32,
    // In an effect: the first place's block, and the size of each.
    first_block: u32,
    block_words: u32,
    
    emitter: u32,
    debug_lines: u32,
    emitters: u32,
}

const BINS = 48u;
const MAX_LABELS = 256u;
const INVOCATIONS = 64u * 64u;
const PATHS = 256u;
const PATH_POINTS = 63u;

@group(2) @binding(0) var<storage, read_write> measurements: Measurements;
// Two entries per line, as lines.wgsl reads them.
@group(2) @binding(1) var<storage, read_write> lines: array<vec4u>;
// Each path is a header (particle id + 1, last step seen, length), then a ring buffer of points.
@group(2) @binding(2) var<storage, read_write> paths: array<vec4u>;
@group(2) @binding(3) var<storage> shared_data: array<u32>;
@group(2) @binding(4) var<uniform> offsets: Offsets;


// Tells apart the particles that have the same id in different instances.
fn particle_key(slot: u32) -> u32 {
    return words[slot] + slot / emitter.room * 0x01000193u;
}
fn rank_of(slot: u32) -> u32 {
    let bits = (particle_key(slot) + 0x632be5abu * offsets.emitter) * 0x9e3779b9u;
    return (bits ^ (bits >> 15u)) * 0x85ebca6bu;
}

// Whether a particle is in a sample of about `wanted` particles. The sample is stable across
// frames.
fn is_sampled(slot: u32, wanted: u32, among: u32) -> bool {
    return (among <= wanted || rank_of(slot) < 0xffffffffu / max(among, 1u) * wanted) && is_shown(slot);
}

// A negative alpha marks an arrow. `end` is then its vector, in units of the longest arrow.
fn add_line(start: vec3f, end: vec3f, color: vec4f) {
    let at = atomicAdd(&measurements.vertices, 9u) / 9u * 2u;
    if at + 1u < arrayLength(&lines) {
        lines[at] = vec4u(bitcast<vec3u>(start), pack2x16float(color.rg));
        lines[at + 1u] = vec4u(bitcast<vec3u>(end), pack2x16float(color.ba));
    }
}

fn load_shared_vec3(at: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(shared_data[at], shared_data[at + 1u], shared_data[at + 2u]));
}
