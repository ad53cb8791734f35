// The sizes of an emitter's dispatches. The GPU sets them, so a step needs no readback.

import bindings;

@group(1) @binding(0) var<storage, read_write> dispatch_args: array<vec4u>;

const BIRTHS = 0u;
const PARTICLES = 1u;
const CHAINS = 2u;
const MOVERS = 3u;
// This entry and those after it are for the grids, one each.
const CELLS = 4u;

// An entry holds the workgroup counts on three axes, and the number of invocations that have work.
fn write_dispatch_args(which: u32, invocations: u32, group_size: u32) {
    // An empty emitter must still publish that it is empty.
    let groups = max((invocations + group_size - 1u) / group_size, u32(which == PARTICLES));
    // Only chains can exceed the limit of 65,535 workgroups along x.
    let rows = max(1u, (groups + 65534u) / 65535u);
    dispatch_args[params.dispatch_args / 4u + which] = vec4u((groups + rows - 1u) / rows, rows, 1u, invocations);
}

// An instance only notes what it needs. size_lists.wgsl then adds up all instances.
fn set_dispatch_size(which: u32, invocations: u32, group_size: u32) {
    if !INSTANCED {
        write_dispatch_args(which, invocations, group_size);
    } else if which == BIRTHS || which == MOVERS {
        state[own_record() + WORK] = invocations;
    }
}
fn particle_count() -> u32 {
    return state[own_record() + COUNT];
}

fn set_particle_count(count: u32) {
    state[own_record() + COUNT] = count;
    set_dispatch_size(PARTICLES, count, GROUP_SIZE);
    set_dispatch_size(CHAINS, count / params.links, CHAIN_GROUP_SIZE);
}
