// Runs a stack for each chain, whose particles lie in consecutive slots.

@compute @workgroup_size(CHAIN_GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let root = (invocation.y * groups.x * CHAIN_GROUP_SIZE + invocation.x) * LINKS;
    if root < particle_count() {
        run(root);
    }
}
