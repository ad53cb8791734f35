// After a reload or a restart: drops the particles that no longer fit, and sizes the dispatches.

import dispatch_args;

@compute @workgroup_size(PLACE_GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    if enter_used_place(invocation.x) {
        set_particle_count(min(particle_count(), params.room));
    }
}
