// Building the neighbour grid, after the sort: fills in the entries, and finds where each bucket starts.

import building_grid;

// The number of keys below `key`, by bisection.
fn keys_below(keys: u32, count: u32, key: u32) -> u32 {
    var below = 0u;
    var stride = 1u << firstLeadingBit(count);
    loop {
        let candidate = min(below + stride, count);
        below = select(below, candidate, shared_data[keys + candidate - 1u] < key);
        stride /= 2u;
        if stride == 0u {
            break;
        }
    }
    return below;
}

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let entry = enter_work(PARTICLE_LIST, invocation.x);
    let count = particle_count();
    if entry >= count {
        return;
    }
    let grid = grid_at(params.table);
    let nth = shared_data[sort_items() + invocation.x];
    shared_data[grid.slots + entry] = nth;
    shared_data[grid.packed + entry] = shared_data[grid.positions + nth];
    var bucket = entry;
    loop {
        shared_data[grid.starts + bucket] = keys_below(sort_keys() + invocation.x - entry, count, first_key() + bucket);
        bucket += count;
        if bucket > bucket_count(count) {
            break;
        }
    }
}
