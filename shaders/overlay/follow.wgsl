// Adds a step to the paths of some particles. One keeps its path for as long as it lives.
// Uses overlay/findings.

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let count = state[drawn.count];
    let share = max(PATHS / places.emitters, 1u);
    for (var slot = invocation.x; slot < count; slot += INVOCATIONS) {
        let at = (places.emitter * share + words[slot] * 0x9e3779b9u / 64u % share) % PATHS * (PATH_POINTS + 1u);
        let heading = paths[at];
        let is_free = heading.x == 0u || heading.y + 1u < view.step || heading.y > view.step;
        let is_own = !is_free && heading.x == words[slot] + 1u;
        if is_own || is_free && is_sampled(slot, share, select(count, 0u, drawn.passes.size > 0u)) {
            let points = select(0u, heading.z, is_own);
            // Two may claim a path at once. Each point names its particle, so the loser's is left out.
            paths[at] = vec4u(words[slot] + 1u, view.step, points + 1u, 0u);
            paths[at + 1u + points % PATH_POINTS] = vec4u(bitcast<vec3u>(load_vec3(drawn.position, slot)), words[slot] + 1u);
        }
    }
}
