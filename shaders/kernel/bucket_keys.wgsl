// Building the neighbour grid, before the sort: a pair of a bucket and a slot for each particle.

import building_grid;

fn position_at(nth: u32) -> vec3f {
    let lanes = params.data[params.table + 2u];
    let slot = first_slot + nth;
    return bitcast<vec3f>(vec3u(load_lane(lanes.x, slot), load_lane(lanes.y, slot), load_lane(lanes.z, slot)));
}

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let nth = enter_work(PARTICLE_LIST, invocation.x);
    if nth < particle_count() {
        let grid = grid_at(params.table);
        let position = position_at(nth);
        let cell = cell_of(grid.cell_size, position);
        // Parked here for bucket_starts.wgsl. The sorted positions are published after that.
        shared_data[grid.positions + nth] = packed_position(grid.cell_size, position);
        shared_data[sort_keys() + invocation.x] = first_key() + bucket_of(cell, bucket_count(particle_count()));
        shared_data[sort_items() + invocation.x] = nth;
    }
}
