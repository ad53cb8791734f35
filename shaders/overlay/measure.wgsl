// Finds the ranges that the overlay and the camera adapt to.
// Uses overlay/findings.

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    var extent = vec3u();
    var low = vec3u();
    var high = vec3u();
    var shown = 0u;
    for (var slot = invocation.x; slot < state[drawn.count]; slot += INVOCATIONS) {
        let position = load_vec3(drawn.position, slot);
        let radius = 0.5 * abs(load_f32(drawn.size, slot));
        low = max(low, to_ordered(radius - position));
        high = max(high, to_ordered(radius + position));
        if is_shown(slot) {
            let shade = shade_of(slot);
            let found = to_ordered(vec3f(-shade, shade, length(load_numbers(drawn.arrow, slot).xyz)));
            extent = max(extent, select(vec3u(), found, vec3(drawn.shade.size, drawn.shade.size, drawn.arrow.size) > vec3u()));
            shown++;
        }
    }
    if invocation.x < state[drawn.count] {
        atomicAdd(&findings.shown, shown);
        for (var axis = 0u; axis < 3u; axis++) {
            atomicMax(&findings.extent[axis], extent[axis]);
            atomicMax(&findings.bounds[6u * places.emitter + axis], low[axis]);
            atomicMax(&findings.bounds[6u * places.emitter + 3u + axis], high[axis]);
        }
    }
}
