// Runs a stack for each particle.

import columns;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    if invocation.x < particle_count() {
        run(invocation.x);
    }
}
