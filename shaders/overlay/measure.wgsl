// Finds the ranges that the overlay and the camera adapt to.

import measurements;
import workgroup_max;

var<workgroup> shown_in_group: atomic<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u, @builtin(local_invocation_index) thread: u32) {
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
    atomicStore(&shown_in_group, 0u);
    let most = workgroup_max(thread, low, high, extent);
    atomicAdd(&shown_in_group, shown);
    workgroupBarrier();
    if thread < 6u && emitter.drawn_bounds == 0u {
        atomicMax(&measurements.bounds[6u * offsets.emitter + thread], most);
    } else if thread >= 6u && thread < 9u {
        atomicMax(&measurements.extent[thread - 6u], most);
    } else if thread == 9u {
        atomicAdd(&measurements.shown, atomicLoad(&shown_in_group));
    }
}
