// After a reload or a restart: drops the particles that no longer fit, and sizes the dispatches.

import dispatch_args;

@compute @workgroup_size(1)
fn main(@builtin(workgroup_id) group: vec3u) {
    enter_place(group.x);
    set_particle_count(min(particle_count(), params.room));
}
