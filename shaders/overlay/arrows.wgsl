// Draws arrows along a vector attribute. More than about a thousand would hide each other.

import measurements;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let shown = atomicLoad(&measurements.shown);
    let longest = max(from_ordered(view.extent.z), 1e-30);
    for (var nth = invocation.x; nth < state[emitter.count] && emitter.arrow.size > 1u; nth += INVOCATIONS) {
        let slot = living_slot(nth);
        let arrow = transform_direction(space_of(slot), load_numbers(emitter.arrow, slot).xyz) / longest;
        if is_sampled(slot, 1024u, shown) && any(arrow != vec3f()) {
            add_line(world_position(slot), arrow, vec4f(0.85, 0.9, 1.0, -0.8));
        }
    }
}
