// Counts the slices that a sort group would need: for an exact order, and for each coarser one.

import shared_header;

@group(0) @binding(1) var<storage> by_depth: array<vec2u>;
@group(0) @binding(2) var<storage, read_write> header: array<atomic<u32>>;

// The descents, and then the differences.
var<workgroup> counts: array<atomic<u32>, 1u + KEY_BITS>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
    if thread <= KEY_BITS {
        atomicStore(&counts[thread], 0u);
    }
    workgroupBarrier();
    let count = atomicLoad(&header[MERGED]);
    for (var nth = invocation.x + 1u; nth < count; nth += groups.x * 64u) {
        let before = by_depth[nth - 1u].x;
        let key = by_depth[nth].x;
        if depth_bits(before ^ key) != 0u {
            atomicAdd(&counts[0], u32(is_descent(before, key)));
            atomicAdd(&counts[1u + firstLeadingBit(depth_bits(before ^ key))], 1u);
        }
    }
    workgroupBarrier();
    if thread <= KEY_BITS {
        atomicAdd(&header[DESCENTS + thread], atomicLoad(&counts[thread]));
    }
}
