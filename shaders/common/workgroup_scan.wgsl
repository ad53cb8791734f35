// A prefix sum over one workgroup, of four numbers at once.

const SCAN_THREADS = 128u;

var<workgroup> partial_sums: array<vec4u, SCAN_THREADS>;

struct Scan {
    // The sum over the earlier threads, and over all.
    before: vec4u,
    total: vec4u,
}

// Every thread of the workgroup must call it.
fn scan_workgroup(thread: u32, value: vec4u) -> Scan {
    var sum = value;
    for (var stride = 1u; stride <= SCAN_THREADS; stride *= 2u) {
        workgroupBarrier();
        partial_sums[thread] = sum;
        workgroupBarrier();
        sum += select(vec4u(), partial_sums[thread - min(thread, stride)], thread >= stride);
    }
    return Scan(sum - value, partial_sums[SCAN_THREADS - 1u]);
}

// A thread's share of `count` things: the first, and the one after the last.
fn chunk_of(thread: u32, count: u32) -> vec2u {
    return min(vec2u(thread, thread + 1u) * ((count + SCAN_THREADS - 1u) / SCAN_THREADS), vec2u(count));
}
