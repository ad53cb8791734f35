// Copies the selected particle into a ring of rows, one for each step. A row is the steps taken, and the table's lanes.

const ROWS = 128u;
const ROW_WORDS = 256u;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    if invocation.x >= particle_count() || words[invocation.x] != frame.selected_id {
        return;
    }
    let row = params.shared_data + frame.step % ROWS * ROW_WORDS;
    shared_data[row] = frame.step + 1u;
    for (var index = 0u; index < params.table_length; index++) {
        shared_data[row + 1u + index] = load_lane(params.data[params.table + index / 4u][index % 4u], invocation.x);
    }
}
