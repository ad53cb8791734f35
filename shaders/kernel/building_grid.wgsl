// What the kernels before and after the neighbour grid's sort share. Their table holds the `Grid`, the
// offsets of the sort's keys and items in `shared_data`, and the lanes of the position.

import buckets;
import columns;

fn sort_keys() -> u32 {
    return params.data[params.table + 1u].z;
}

fn sort_items() -> u32 {
    return params.data[params.table + 1u].w;
}

// All instances are sorted together, each with a range of keys.
fn first_key() -> u32 {
    return instance_place * bucket_count(params.room);
}
