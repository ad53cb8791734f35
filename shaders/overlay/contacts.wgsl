// Draws a dot and the surface normal at each particle that touches a collider.

import measurements;

const COLOR = vec3f(1.0, 0.1, 0.6);

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    for (var nth = invocation.x; nth < state[emitter.count]; nth += INVOCATIONS) {
        let slot = living_slot(nth);
        let normal = transform_direction(space_of(slot), load_vec3(emitter.contact, slot));
        if any(normal != vec3f()) && is_shown(slot) {
            let position = world_position(slot);
            add_line(position, position, vec4f(COLOR, 1.0));
            add_line(position, 0.6 * normal, vec4f(COLOR, -1.0));
        }
    }
}
