// Draws a dot at each particle that is tied, and a line to where it is held.

import measurements;

const COLOR = vec4f(1.0, 0.75, 0.0, 1.0);

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    for (var nth = invocation.x; nth < state[emitter.count]; nth += INVOCATIONS) {
        let slot = living_slot(nth);
        let held_at = load_numbers(emitter.tie, slot);
        if held_at.w > 0.0 && is_shown(slot) {
            let position = world_position(slot);
            add_line(position, position, COLOR);
            add_line(position, transform_point(space_of(slot), held_at.xyz), COLOR);
        }
    }
}
