// Copies the attributes that other particles read. The table starts with the offset of the neighbour
// grid's `slots` if the copies are in its order, and otherwise MISSING. Each further entry holds a
// lane, its destination offset and its destination stride.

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
    let order = params.data[params.table].x;
    var slot = nth;
    if order != MISSING {
        slot = shared_data[shared_base + order + nth];
    }
    for (var index = 1u; index < params.table_length / 4u; index++) {
        let entry = params.data[params.table + index];
        shared_data[shared_base + entry.y + nth * entry.z] = load_lane(entry.x, first_slot + slot);
    }
}
