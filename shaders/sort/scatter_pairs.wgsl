// Radix sort, kernel 3 of 3: moves each pair behind the earlier ones with its digit.

import radix_sort;

var<workgroup> starts: array<u32, DIGITS>;
// For each digit, one bit per thread whose pair has that digit.
var<workgroup> digit_masks: array<atomic<u32>, DIGITS>;

@compute @workgroup_size(SORT_THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let count = uniform_count(thread);
    let groups = used_groups(count);
    if group.x >= groups {
        return;
    }
    for (var digit = thread; digit < DIGITS; digit += SORT_THREADS) {
        starts[digit] = load_table(digit * groups + group.x);
        atomicStore(&digit_masks[digit], 0u);
    }
    let range = range_of(group.x, count);
    for (var first = range.x; first < range.y; first += SORT_THREADS) {
        workgroupBarrier();
        let has_pair = first + thread < range.y;
        let at = min(first + thread, range.y - 1u);
        let key = load_key(at);
        let digit = digit_of(key);
        atomicOr(&digit_masks[digit], u32(has_pair) << thread);
        workgroupBarrier();
        let equals = atomicLoad(&digit_masks[digit]);
        let destination = starts[digit] + countOneBits(equals & ((1u << thread) - 1u));
        if has_pair {
            store_pair(destination, key, load_item(at));
        }
        workgroupBarrier();
        // The last thread with each digit updates that digit's state for the next pairs.
        if (equals >> thread) == 1u && has_pair {
            starts[digit] = destination + 1u;
            atomicStore(&digit_masks[digit], 0u);
        }
    }
}
