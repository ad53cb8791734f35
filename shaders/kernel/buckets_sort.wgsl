// Builds the grid, 4 of 4: each particle counts the lower slots in its bucket, which gives its entry in any run.

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let grid = grid_at(params.table);
    let slot = invocation.x;
    if slot >= particle_count() {
        return;
    }
    let bucket = bucket_of_slot(grid, slot, particle_count());
    let end = seen[grid.starts + bucket + 1u];
    var entry = seen[grid.starts + bucket];
    for (var other = entry; other < end; other++) {
        entry += u32(seen[grid.arrived + other] < slot);
    }
    let position = bitcast<vec3u>(seen_vec3(grid.positions + 3u * slot));
    let at = grid.entries + 4u * entry;
    seen[at] = position.x;
    seen[at + 1u] = position.y;
    seen[at + 2u] = position.z;
    seen[at + 3u] = seen[grid.ids + slot];
}
