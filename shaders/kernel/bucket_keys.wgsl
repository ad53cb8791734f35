// Building the neighbour grid, before the sort: a pair of a bucket and a slot for each particle.

import building_grid;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let nth = enter_work(PARTICLE_LIST, invocation.x);
    if nth < particle_count() {
        let cell = cell_of(grid_at(params.table).cell_size, position_at(nth));
        shared_data[sort_keys() + invocation.x] = first_key() + bucket_of(cell, bucket_count(particle_count()));
        shared_data[sort_items() + invocation.x] = nth;
    }
}
