// Runs a stack for each chain, whose particles lie in consecutive slots.

import columns;

var<private> chain_root: u32;
// The search for the fault site is skipped until this is set.
var<private> stored_non_finite: bool;

@compute @workgroup_size(CHAIN_GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    // Not `num_workgroups`, which is 0 in an indirect dispatch on Direct3D.
    let root = enter_work(PARTICLE_LIST, (invocation.y * own_dispatch_args[2].x * CHAIN_GROUP_SIZE + invocation.x) * LINKS);
    if root < particle_count() {
        run(first_slot + root);
    }
}

// The offset in `shared_data` of one word of a transient attribute. Neighbouring chains are
// adjacent in memory, so accesses coalesce.
fn scratch_word(lane: u32, link: u32) -> u32 {
    return params.scratch + lane * params.capacity + link * (params.capacity / LINKS) + chain_root / LINKS;
}
