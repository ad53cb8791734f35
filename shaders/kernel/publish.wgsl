// Copies the attributes that other particles read. A table entry holds a lane, its destination
// offset and its destination stride.

import columns;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    if invocation.x < places_in_use() {
        enter_place(invocation.x);
        shared_data[shared_base + params.published_count] = particle_count();
    }
    let nth = enter_work(PARTICLE_LIST, invocation.x);
    if nth >= particle_count() {
        return;
    }
    for (var index = 0u; index < params.table_length / 4u; index++) {
        let entry = params.data[params.table + index];
        shared_data[shared_base + entry.y + nth * entry.z] = load_lane(entry.x, first_slot + nth);
    }
}
