// Draws a dot and the surface normal at each particle that touches a collider.

import measurements;

const COLOR = vec3f(1.0, 0.1, 0.6);

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    for (var slot = invocation.x; slot < state[emitter.count]; slot += INVOCATIONS) {
        let normal = load_vec3(emitter.contact, slot);
        if any(normal != vec3f()) && is_shown(slot) {
            let position = load_vec3(emitter.position, slot);
            add_line(position, position, vec4f(COLOR, 1.0));
            add_line(position, 0.6 * normal, vec4f(COLOR, -1.0));
        }
    }
}
