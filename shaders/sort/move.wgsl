// Uses sort/common.

var<workgroup> starts: array<u32, DIGITS>;
// For each digit, a bit for each worker that holds it.
var<workgroup> holders: array<atomic<u32>, DIGITS>;

@compute @workgroup_size(WORKERS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) worker: u32) {
    for (var digit = worker; digit < DIGITS; digit += WORKERS) {
        starts[digit] = table[group.x * DIGITS + digit];
        atomicStore(&holders[digit], 0u);
    }
    let stretch = stretch_of(group.x);
    for (var first = stretch.x; first < stretch.y; first += WORKERS) {
        workgroupBarrier();
        let has_pair = first + worker < stretch.y;
        let pair = unsorted[min(first + worker, stretch.y - 1u)];
        let digit = digit_of(pair);
        atomicOr(&holders[digit], u32(has_pair) << worker);
        workgroupBarrier();
        let equals = atomicLoad(&holders[digit]);
        let place = starts[digit] + countOneBits(equals & ((1u << worker) - 1u));
        if has_pair {
            sorted[place] = pair;
        }
        workgroupBarrier();
        // The last holder of each digit tidies up.
        if (equals >> worker) == 1u && has_pair {
            starts[digit] = place + 1u;
            atomicStore(&holders[digit], 0u);
        }
    }
}
