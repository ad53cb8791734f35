// Adds each particle's position to its ring. // The table holds the ring's first quad, the steps between its entries, and their number.

import columns;

// Where `run` leaves the position.
var<private> exported: vec3f;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let slot = invocation.x;
    if slot >= particle_count() {
        return;
    }
    run(slot);
    let ring = params.data[params.table].x;
    let every = params.data[params.table].y;
    let entries = params.data[params.table].z;
    // An entry is written over until its step has come. A newborn fills them all.
    let is_new = quads[ring + slot].w == 0u;
    let first = select((frame.step / every + 1u) % entries, 0u, is_new);
    for (var entry = first; entry < select(first + 1u, entries, is_new); entry++) {
        quads[ring + entry * params.capacity + slot] = vec4u(bitcast<vec3u>(exported), 1u);
    }
}
