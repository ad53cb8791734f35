// Lists some particles' values, for the CPU to write beside them.
// Uses overlay/findings.

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let shown = atomicLoad(&findings.shown);
    for (var slot = invocation.x; slot < state[drawn.count] && drawn.label.size > 0u; slot += INVOCATIONS) {
        if is_sampled(slot, 64u, shown) {
            let index = atomicAdd(&findings.label_count, 1u);
            let p = load_vec3(drawn.position, slot);
            let value = load_words(drawn.label, slot);
            if index < MOST_LABELS {
                let shape = 4u * drawn.label.size + drawn.label.scalar;
                findings.labels[index] = Label(vec2u(rank_of(slot)), array(p.x, p.y, p.z), shape, array(value.x, value.y, value.z, value.w));
            }
        }
    }
}
