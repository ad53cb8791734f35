// Neighbour grid, pass 2 of 4: a prefix sum of the counts gives each bucket's start. Also clears
// the counts for the next build.

import buckets;
import dispatch_args;

var<workgroup> chunk_sums: array<u32, GROUP_SIZE>;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(local_invocation_index) thread: u32, @builtin(workgroup_id) group: vec3u) {
    enter_place(group.x);
    let grid = grid_at(params.table);
    let buckets = bucket_count(particle_count());
    let chunk = max(buckets / GROUP_SIZE, 16u);
    let first = thread * chunk;
    let end = min(first + chunk, buckets);

    var sum = 0u;
    for (var bucket = first; bucket < end; bucket++) {
        sum += atomicLoad(&atomics[grid.counts + bucket]);
    }
    chunk_sums[thread] = sum;
    workgroupBarrier();

    sum = 0u;
    for (var earlier = 0u; earlier < thread && first < end; earlier++) {
        sum += chunk_sums[earlier];
    }
    for (var bucket = first; bucket < end; bucket++) {
        shared_data[grid.starts + bucket] = sum;
        sum += atomicExchange(&atomics[grid.counts + bucket], 0u);
    }
    if thread == 0u {
        shared_data[grid.starts + buckets] = particle_count();
    }
}
