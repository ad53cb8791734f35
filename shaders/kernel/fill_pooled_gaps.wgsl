// As fill_gaps.wgsl, for a batch of small emitters that share their buffers. Each has a workgroup, and
// its table holds where its columns start in `quads` and in `words`.

import columns;
import deaths;

const THREADS = 32u;

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) thread: u32, @builtin(workgroup_id) group: vec3u) {
    find_params(group.x);
    let count = state[own_record() + COUNT];
    let end = chains_before_deaths() * params.links;
    for (var index = count + thread; index < end; index += THREADS) {
        let gap = gap_for(index, count);
        if gap != MISSING {
            copy_particle_at(params.data[0].xy, index, gap);
        }
    }
}
