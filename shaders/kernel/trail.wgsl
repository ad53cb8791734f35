// Adds each particle's position to its trail's ring buffer. The table holds the ring's first quad,
// the steps between entries, and the number of entries.

import columns;

// `run` writes the position here.
var<private> exported: vec3f;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let index = enter_work(PARTICLE_LIST, invocation.x);
    let slot = first_slot + index;
    if index >= particle_count() {
        return;
    }
    run(slot);
    let ring = params.data[params.table].x;
    let every = params.data[params.table].y;
    let entries = params.data[params.table].z;
    // The current entry is overwritten until its step is reached. A new particle fills all entries.
    let is_new = quads[ring + slot].w == 0u;
    let first = select((frame.step / every + 1u) % entries, 0u, is_new);
    for (var entry = first; entry < select(first + 1u, entries, is_new); entry++) {
        quads[ring + entry * params.capacity + slot] = vec4u(bitcast<vec3u>(exported), 1u);
    }
}
