// Copies the selected particle into a ring buffer, one row per step. A row is the step count, then
// the particle's words. The table holds the ring's offset in `shared_data`, then the lanes to copy.

import columns;

const ROWS = 128u;
const ROW_WORDS = 256u;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let nth = enter_work(PARTICLE_LIST, invocation.x);
    let slot = first_slot + nth;
    if nth >= particle_count() || words[slot] != frame.selected_id || instance_number() != frame.selected_instance {
        return;
    }
    let row = params.data[params.table].x + scene_step() % ROWS * ROW_WORDS;
    shared_data[row] = scene_step() + 1u;
    for (var index = 1u; index < params.table_length; index++) {
        shared_data[row + index] = load_lane(params.data[params.table + index / 4u][index % 4u], slot);
    }
}
