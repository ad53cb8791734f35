// Unordered compaction: the nth survivor past the new count moves into the nth gap before it. The
// cost is proportional to the number of deaths, not of particles.

import columns;
import deaths;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let slot = particle_count() + invocation.x;
    let chain = slot / params.links;
    if chain >= chains_before_deaths() || has_died(chain) {
        return;
    }
    let living = particle_count() / params.links;
    let survivors_before = (chain - living) - (dead_before(chain) - dead_before(living));
    let gap = nth_dead(survivors_before) * params.links + slot % params.links;
    for (var column = 0u; column < params.quad_columns; column++) {
        quads[column * params.capacity + gap] = quads[column * params.capacity + slot];
    }
    for (var column = 0u; column < params.word_columns; column++) {
        words[column * params.capacity + gap] = words[column * params.capacity + slot];
    }
}

fn nth_dead(n: u32) -> u32 {
    var block = 0u;
    var end = (chains_before_deaths() + 31u) / 32u;
    while end - block > 1u {
        let middle = (block + end) / 2u;
        if load_deaths(middle, DEAD_BEFORE) <= n {
            block = middle;
        } else {
            end = middle;
        }
    }
    var bits = load_deaths(block, COUNTED);
    for (var skipped = load_deaths(block, DEAD_BEFORE); skipped < n; skipped++) {
        bits &= bits - 1u;
    }
    return block * 32u + firstTrailingBit(bits);
}
