// Draws the axes of each stored `orientation`: x in red, y in green and z in blue.

import measurements;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let shown = atomicLoad(&measurements.shown);
    for (var nth = invocation.x; nth < state[emitter.count] && emitter.orientation.lanes.w != MISSING; nth += INVOCATIONS) {
        let slot = living_slot(nth);
        if !is_sampled(slot, 1024u, shown) {
            continue;
        }
        let q = load_numbers(emitter.orientation, slot);
        for (var index = 0u; index < 3u; index++) {
            let axis = vec3f(vec3u(index) == vec3u(0u, 1u, 2u));
            let turned = transform_direction(space_of(slot), rotate(q, axis));
            add_line(world_position(slot), 0.4 * turned, vec4f(0.04 + 0.96 * axis, -1.0));
        }
    }
}
