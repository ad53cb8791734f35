import radix_sort;

var<workgroup> starts: array<u32, DIGITS>;
// For each digit, one bit per thread whose pair has that digit.
var<workgroup> digit_masks: array<atomic<u32>, DIGITS>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    for (var digit = thread; digit < DIGITS; digit += THREADS) {
        starts[digit] = table[group.x * DIGITS + digit];
        atomicStore(&digit_masks[digit], 0u);
    }
    let range = range_of(group.x);
    for (var first = range.x; first < range.y; first += THREADS) {
        workgroupBarrier();
        let has_pair = first + thread < range.y;
        let pair = unsorted[min(first + thread, range.y - 1u)];
        let digit = digit_of(pair);
        atomicOr(&digit_masks[digit], u32(has_pair) << thread);
        workgroupBarrier();
        let equals = atomicLoad(&digit_masks[digit]);
        let place = starts[digit] + countOneBits(equals & ((1u << thread) - 1u));
        if has_pair {
            sorted[place] = pair;
        }
        workgroupBarrier();
        // The last thread with each digit updates that digit's state for the next round.
        if (equals >> thread) == 1u && has_pair {
            starts[digit] = place + 1u;
            atomicStore(&digit_masks[digit], 0u);
        }
    }
}
