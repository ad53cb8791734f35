// Finds the ranges that the overlay and the camera adapt to.

import measurements;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    var extent = vec3u();
    var low = vec3u();
    var high = vec3u();
    var shown = 0u;
    for (var nth = invocation.x; nth < state[emitter.count]; nth += INVOCATIONS) {
        let slot = living_slot(nth);
        let position = world_position(slot);
        let radius = 0.5 * abs(load_f32(emitter.size, slot) * space_of(slot).scale);
        low = max(low, to_ordered(radius - position));
        high = max(high, to_ordered(radius + position));
        if is_shown(slot) {
            let shade = shade_of(slot);
            let found = to_ordered(vec3f(-shade, shade, length(load_numbers(emitter.arrow, slot).xyz)));
            extent = max(extent, select(vec3u(), found, vec3(emitter.shade.size, emitter.shade.size, emitter.arrow.size) > vec3u()));
            shown++;
        }
    }
    if invocation.x < state[emitter.count] {
        atomicAdd(&measurements.shown, shown);
        for (var axis = 0u; axis < 3u; axis++) {
            atomicMax(&measurements.extent[axis], extent[axis]);
            }
        for (var axis = 0u; axis < 3u && emitter.drawn_bounds == 0u; axis++) {
            atomicMax(&measurements.bounds[6u * offsets.emitter + axis], low[axis]);
            atomicMax(&measurements.bounds[6u * offsets.emitter + 3u + axis], high[axis]);
        }
    }
}
