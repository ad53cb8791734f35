// A parallel exclusive prefix sum (reduce-then-scan). Sums saturate.
//
// Workgroups along x scan separate segments, and those along y share one segment's items, a tile
// each. One tile takes one dispatch. With more, the first dispatch sums each tile, and the second
// adds the tiles before it.
//
// The shader that uses it defines:
//   scan_count()               the number of items
//   weigh(item)                an item's value. It is called once for each.
//   place(item, before)        takes the sum of the items before it, and gives its value again
//   finish_scan(total)         runs once. It must not write what `place` reads.
// And its pipeline defines `enter_segment`, `is_second_dispatch`, `load_partial` and `store_partial`.

import saturating;

// Also the most tiles, so that one workgroup can scan their sums.
const SCAN_THREADS = 128u;
// Between the dispatches a tile keeps each thread's sum, then its total, and the number of items.
const TILE_TOTAL = SCAN_THREADS;
const TILE_COUNT = SCAN_THREADS + 1u;
const TILE_WORDS = SCAN_THREADS + 2u;

var<workgroup> partial_sums: array<u32, SCAN_THREADS>;
var<workgroup> shared_count: u32;
// For `place`.
var<private> scan_total: u32;

// Leaves an inclusive prefix sum of the first threads' values in `partial_sums` (Hillis-Steele).
fn scan_workgroup(thread: u32, threads: u32, value: u32) {
    var sum = value;
    var stride = 1u;
    loop {
        partial_sums[thread] = sum;
        workgroupBarrier();
        sum = saturating_add(sum, select(0u, partial_sums[thread - min(thread, stride)], thread >= stride));
        stride *= 2u;
        workgroupBarrier();
        if stride >= 2u * threads {
            break;
        }
    }
}

fn sum_before(thread: u32) -> u32 {
    return select(0u, partial_sums[max(thread, 1u) - 1u], thread > 0u);
}

fn divide_up(count: u32, size: u32) -> u32 {
    return (count + size - 1u) / size;
}

@compute @workgroup_size(SCAN_THREADS)
fn main(@builtin(local_invocation_index) thread: u32, @builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u) {
    enter_segment(group.x);
    // On Direct3D, `num_workgroups` is 0 in an indirect dispatch. Those have one tile.
    let tiles = max(groups.y, 1u);
    let first_tile = group.x * tiles * TILE_WORDS;
    let own_tile = first_tile + group.y * TILE_WORDS;
    let is_second = is_second_dispatch();
    let is_last = is_second || tiles == 1u;
    if thread == 0u {
        // `finish_scan` may change the count while other tiles have yet to start.
        shared_count = select(scan_count(), load_partial(own_tile + TILE_COUNT), is_second);
        if !is_last {
            store_partial(own_tile + TILE_COUNT, shared_count);
        }
    }
    let count = workgroupUniformLoad(&shared_count);
    let chunk = max(divide_up(count, tiles * SCAN_THREADS), 1u);
    let chunks = max(divide_up(count, chunk), 1u);
    let first_chunk = group.y * SCAN_THREADS;
    if first_chunk >= chunks {
        return;
    }

    let items = min((first_chunk + thread + vec2u(0u, 1u)) * chunk, vec2u(count));
    var own = select(0u, load_partial(first_tile + thread * TILE_WORDS + TILE_TOTAL), is_second);
    for (var item = items.x; item < items.y && !is_second; item++) {
        own = saturating_add(own, weigh(item));
    }
    let summed = select(min(chunks - first_chunk, SCAN_THREADS), divide_up(chunks, SCAN_THREADS), is_second);
    scan_workgroup(thread, summed, own);
    storageBarrier();
    scan_total = partial_sums[summed - 1u];
    var before = sum_before(select(thread, group.y, is_second));
    if !is_last {
        store_partial(own_tile + thread, before);
        if thread == 0u {
            store_partial(own_tile + TILE_TOTAL, scan_total);
        }
        return;
    }

    before = saturating_add(before, select(0u, load_partial(own_tile + thread), is_second));
    for (var item = items.x; item < items.y; item++) {
        before = saturating_add(before, place(item, before));
    }
    if thread == 0u && group.y == 0u {
        finish_scan(scan_total);
    }
}
