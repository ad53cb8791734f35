// Takes an emitter's step, or after a fault sizes all its dispatches to nothing.
//
// The table is that of emitter_clock.wgsl, followed by each grid's number of cells.

import step_emitter;

@compute @workgroup_size(1)
fn main(@builtin(workgroup_id) group: vec3u) {
    find_params(group.x);
    let is_halted = halted();
    for (var grid = 0u; grid < params.data[params.table].w; grid++) {
        set_dispatch_size(CELLS + grid, select(params.data[params.table + 2u + grid].x, 0u, is_halted), GROUP_SIZE);
    }
    if is_halted {
        set_dispatch_size(BIRTHS, 0u, 1u);
        set_dispatch_size(CHAINS, 0u, 1u);
        set_dispatch_size(PARTICLES, 0u, 1u);
        return;
    }
    step_emitter();
}

