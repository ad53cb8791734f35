// Adds one step to the paths of a sample of particles. A particle keeps its path until it dies.

import measurements;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let count = state[emitter.count];
    let paths_each = max(PATHS / offsets.emitters, 1u);
    for (var nth = invocation.x; nth < count; nth += INVOCATIONS) {
        let slot = living_slot(nth);
        let at = (offsets.emitter * paths_each + particle_key(slot) * 0x9e3779b9u / 64u % paths_each) % PATHS * (PATH_POINTS + 1u);
        let header = paths[at];
        let is_free = header.x == 0u || header.y + 1u < view.step || header.y > view.step;
        let is_own = !is_free && header.x == particle_key(slot) + 1u;
        if is_own || (is_free && is_sampled(slot, paths_each, select(count, 0u, emitter.passes.size > 0u))) {
            let points = select(0u, header.z, is_own);
            // Two particles can race for one path. Each point stores its particle's id, so the draw
            // skips the points of the one that lost.
            paths[at] = vec4u(particle_key(slot) + 1u, view.step, points + 1u, 0u);
            paths[at + 1u + points % PATH_POINTS] = vec4u(bitcast<vec3u>(world_position(slot)), particle_key(slot) + 1u);
        }
    }
}
