// Records the last velocity that had a direction, so that a particle keeps facing that way at rest.
// The table holds the first quad of the heading.

import columns;

// `run` writes the velocity here.
var<private> exported: vec3f;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let index = enter_work(PARTICLE_LIST, invocation.x);
    let slot = first_slot + index;
    if index >= particle_count() {
        return;
    }
    run(slot);
    // As `heading_of` in render/renderer.wgsl.
    if dot(exported, exported) > 1e-12 && !is_non_finite(dot(exported, exported)) {
        quads[params.data[params.table].x + slot] = bitcast<vec4u>(vec4f(normalize(exported), 0.0));
    }
}
