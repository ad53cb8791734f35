// A scan that finds where a sort group's slices start.
//
// If there are more descents than slices, it cuts at even steps of the key instead, as finely as it
// can. Those cuts stay at their depths while particles move, so the order does not flicker.

import group;
import scan;

@group(0) @binding(1) var<storage> by_depth: array<vec2u>;
@group(0) @binding(2) var<storage, read_write> header: array<u32>;

var<private> is_exact: bool;
// Otherwise: the low bits of a key that are ignored.
var<private> ignored_bits: u32;

fn enter_segment(segment: u32) {
    is_exact = header[DESCENTS] < sort_group.slices;
    var cuts = 0u;
    for (ignored_bits = KEY_BITS; ignored_bits > 0u; ignored_bits--) {
        cuts += header[DIFFERENCES + ignored_bits - 1u];
        if cuts >= sort_group.slices {
            break;
        }
    }
}

fn is_second_dispatch() -> bool {
    return sort_group.scan_dispatch == 1u;
}

fn load_partial(at: u32) -> u32 {
    return header[SLICE_KEYS + sort_group.slices + at];
}

fn store_partial(at: u32, sum: u32) {
    header[SLICE_KEYS + sort_group.slices + at] = sum;
}

fn scan_count() -> u32 {
    return header[MERGED];
}

fn weigh(nth: u32) -> u32 {
    let before = by_depth[max(nth, 1u) - 1u].x;
    let key = by_depth[nth].x;
    return u32(nth == 0u || select((depth_bits(before ^ key) >> ignored_bits) != 0u, is_descent(before, key), is_exact));
}

fn place(nth: u32, before: u32) -> u32 {
    let starts = weigh(nth);
    if starts != 0u {
        header[SLICE_KEYS + before] = depth_bits(by_depth[nth].x);
    }
    return starts;
}

fn finish_scan(total: u32) {
    header[SLICES] = total;
}
