// Order-preserving compaction, pass 2 of 2: copies the temporary range back into the columns.

import columns;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let index = enter_work(WORK_LIST, invocation.x);
    if index >= particle_count() {
        return;
    }
    let slot = first_slot + index;
    let stride = params.capacity;
    var spare = params.scratch + slot;
    for (var column = 0u; column < params.quad_columns; column++) {
        quads[column * stride + slot] =
            vec4u(shared_data[spare], shared_data[spare + stride], shared_data[spare + 2u * stride], shared_data[spare + 3u * stride]);
        spare += 4u * stride;
    }
    for (var column = 0u; column < params.word_columns; column++) {
        words[column * stride + slot] = shared_data[spare];
        spare += stride;
    }
}
