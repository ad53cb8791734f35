// Runs a stack for each particle.

import columns;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let index = enter_particle(invocation.x);
    if index < particle_count() {
        run(first_slot + index);
    }
}
