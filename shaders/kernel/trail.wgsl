// Adds each particle's position to its ring. `params.shared_data` is the ring's first quad.

// Where `run` leaves the position.
var<private> exported: vec3f;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let slot = invocation.x;
    if slot >= particle_count() {
        return;
    }
    run(slot);
    // An entry is written over until its step has come. A newborn fills them all.
    let is_new = quads[params.shared_data + slot].w == 0u;
    let first = select((frame.step / params.trail_every + 1u) % params.trail_entries, 0u, is_new);
    for (var entry = first; entry < select(first + 1u, params.trail_entries, is_new); entry++) {
        quads[params.shared_data + entry * params.capacity + slot] = vec4u(bitcast<vec3u>(exported), 1u);
    }
}
