// After a reload or a restart: drops the particles that no longer fit, and sizes the dispatches.

import dispatch_args;

@compute @workgroup_size(1)
fn main() {
    set_particle_count(min(particle_count(), params.capacity));
}
