import radix_sort;

var<workgroup> counts: array<atomic<u32>, DIGITS>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    for (var digit = thread; digit < DIGITS; digit += THREADS) {
        atomicStore(&counts[digit], 0u);
    }
    workgroupBarrier();
    let range = range_of(group.x);
    for (var at = range.x + thread; at < range.y; at += THREADS) {
        atomicAdd(&counts[digit_of(unsorted[at])], 1u);
    }
    workgroupBarrier();
    for (var digit = thread; digit < DIGITS; digit += THREADS) {
        table[group.x * DIGITS + digit] = atomicLoad(&counts[digit]);
    }
}
