// A particle's place in its chain. The generated code defines `LINKS`.

import runtime;

fn previous_link(slot: u32) -> u32 {
    return max(slot % LINKS, 1u) - 1u;
}

fn link_order(link: u32) -> f32 {
    return select(f32(link) / f32(max(LINKS - 1u, 1u)), 1.0, link > 0u && link == LINKS - 1u);
}

fn pl_fn_chain_random(key: u32) -> f32 {
    return random_at(hash_u32(~own_seed(params.emitter_seed) + hash_u32(particle_id / LINKS)), key);
}
