// An arrow along a vector attribute. More than about a thousand would hide each other.
// Uses overlay/findings.

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let shown = atomicLoad(&findings.shown);
    let longest = max(from_ordered(view.extent.z), 1e-30);
    for (var slot = invocation.x; slot < state[drawn.count] && drawn.arrow.size > 1u; slot += INVOCATIONS) {
        let arrow = load_numbers(drawn.arrow, slot).xyz / longest;
        if is_sampled(slot, 1024u, shown) && any(arrow != vec3f()) {
            add_line(load_vec3(drawn.position, slot), arrow, vec4f(0.85, 0.9, 1.0, -0.8));
        }
    }
}
