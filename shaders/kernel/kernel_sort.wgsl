// Lets a kernel use radix_sort.wgsl, on a pair for each living particle of all instances.
//
// The table holds offsets in `shared_data`: of the keys and the items before this round and after
// it, and of the sort's table. Then come the workgroups and the shift.

import bindings;

fn sort_count() -> u32 {
    return state[select(params.record + COUNT, own_lists() + PARTICLE_LIST, INSTANCED)];
}

fn sort_groups() -> u32 {
    return params.data[params.table + 1u].y;
}

fn sort_shift() -> u32 {
    return params.data[params.table + 1u].z;
}

fn load_key(at: u32) -> u32 {
    return shared_data[params.data[params.table].x + at];
}

fn load_item(at: u32) -> u32 {
    return shared_data[params.data[params.table].y + at];
}

fn store_pair(at: u32, key: u32, item: u32) {
    shared_data[params.data[params.table].z + at] = key;
    shared_data[params.data[params.table].w + at] = item;
}

fn load_table(at: u32) -> u32 {
    return shared_data[params.data[params.table + 1u].x + at];
}

fn store_table(at: u32, value: u32) {
    shared_data[params.data[params.table + 1u].x + at] = value;
}
