// Runs a stack for each cell of a grid. Here `capacity` is the number of cells.

import cells;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    if invocation.x < params.capacity {
        run(invocation.x);
    }
}
