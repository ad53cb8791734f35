// Radix sort, kernel 1 of 3: a histogram of each workgroup's digits.

import radix_sort;

var<workgroup> counts: array<atomic<u32>, DIGITS>;

@compute @workgroup_size(SORT_THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let count = uniform_count(thread);
    let groups = used_groups(count);
    if group.x >= groups {
        return;
    }
    for (var digit = thread; digit < DIGITS; digit += SORT_THREADS) {
        atomicStore(&counts[digit], 0u);
    }
    workgroupBarrier();
    let range = range_of(group.x, count);
    for (var at = range.x + thread; at < range.y; at += SORT_THREADS) {
        atomicAdd(&counts[digit_of(load_key(at))], 1u);
    }
    workgroupBarrier();
    for (var digit = thread; digit < DIGITS; digit += SORT_THREADS) {
        store_table(digit * groups + group.x, atomicLoad(&counts[digit]));
    }
}
