// Copies the attributes that other particles read. A table entry holds a lane, its destination
// offset and its destination stride.

import columns;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let slot = invocation.x;
    if slot == 0u {
        shared_data[params.published_count] = particle_count();
    }
    if slot >= particle_count() {
        return;
    }
    for (var index = 0u; index < params.table_length / 4u; index++) {
        let entry = params.data[params.table + index];
        shared_data[entry.y + slot * entry.z] = load_lane(entry.x, slot);
    }
}
