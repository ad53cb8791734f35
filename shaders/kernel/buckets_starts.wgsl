// Builds the grid, 2 of 4: sums the counts into where each bucket starts, and clears them for the next time.

var<workgroup> in_share: array<u32, GROUP_SIZE>;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(local_invocation_index) worker: u32) {
    let grid = grid_at(params.table);
    let buckets = bucket_count(particle_count());
    let share = max(buckets / GROUP_SIZE, 16u);
    let first = worker * share;
    let end = min(first + share, buckets);

    var sum = 0u;
    for (var bucket = first; bucket < end; bucket++) {
        sum += atomicLoad(&marks[grid.tallies + bucket]);
    }
    in_share[worker] = sum;
    workgroupBarrier();

    sum = 0u;
    for (var earlier = 0u; earlier < worker && first < end; earlier++) {
        sum += in_share[earlier];
    }
    for (var bucket = first; bucket < end; bucket++) {
        seen[grid.starts + bucket] = sum;
        sum += atomicExchange(&marks[grid.tallies + bucket], 0u);
    }
    if worker == 0u {
        seen[grid.starts + buckets] = particle_count();
    }
}
