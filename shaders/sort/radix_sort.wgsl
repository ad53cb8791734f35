// A stable radix sort of (key, item) pairs by their keys. Each byte of a key takes three passes:
// `count_digits`, `scan_digits` and `scatter_pairs`. Each workgroup handles one range of the pairs.

struct Round {
    // The bit offset of the current byte in the key.
    shift: u32,
    groups: u32,
}

@group(0) @binding(0) var<uniform> round: Round;
// As render/draw_args.wgsl writes it.
@group(0) @binding(1) var<storage> draws: array<vec4u, 2>;
@group(0) @binding(2) var<storage> unsorted: array<vec2u>;
@group(0) @binding(3) var<storage, read_write> sorted: array<vec2u>;
// For each workgroup and digit: first the number of pairs, then after the scan their destination.
@group(0) @binding(4) var<storage, read_write> table: array<u32>;

// One thread per bit of a word.
const THREADS = 32u;
const DIGITS = 256u;

// A workgroup's first pair, and the one after its last.
fn range_of(group: u32) -> vec2u {
    let count = draws[1].y;
    let length = (count / round.groups / THREADS + 1u) * THREADS;
    return min(vec2u(group, group + 1u) * length, vec2u(count));
}

fn digit_of(pair: vec2u) -> u32 {
    return (pair.x >> round.shift) % DIGITS;
}
