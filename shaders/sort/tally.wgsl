// Uses sort/common.

var<workgroup> tallies: array<atomic<u32>, DIGITS>;

@compute @workgroup_size(WORKERS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) worker: u32) {
    for (var digit = worker; digit < DIGITS; digit += WORKERS) {
        atomicStore(&tallies[digit], 0u);
    }
    workgroupBarrier();
    let stretch = stretch_of(group.x);
    for (var at = stretch.x + worker; at < stretch.y; at += WORKERS) {
        atomicAdd(&tallies[digit_of(unsorted[at])], 1u);
    }
    workgroupBarrier();
    for (var digit = worker; digit < DIGITS; digit += WORKERS) {
        table[group.x * DIGITS + digit] = atomicLoad(&tallies[digit]);
    }
}
