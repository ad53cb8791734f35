// Lists the values of some particles, so that the CPU can draw labels beside them.

import measurements;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let shown = atomicLoad(&measurements.shown);
    for (var nth = invocation.x; nth < state[emitter.count] && emitter.label.size > 0u; nth += INVOCATIONS) {
        let slot = living_slot(nth);
        if is_sampled(slot, 64u, shown) {
            let index = atomicAdd(&measurements.label_count, 1u);
            let p = world_position(slot);
            let value = load_words(emitter.label, slot);
            if index < MAX_LABELS {
                let shape = 4u * emitter.label.size + emitter.label.scalar;
                measurements.labels[index] = Label(vec2u(rank_of(slot)), array(p.x, p.y, p.z), shape, array(value.x, value.y, value.z, value.w));
            }
        }
    }
}
