// An effect, as the scene that has it sees it. If that scene is instanced too, each of its instances
// has the effect's whole `capacity`. The table is `EffectTable` in src/program/shared_layouts.rs.

import bindings;
import instance_layout;
import runtime;
import store_transform;

struct Effect {
    // In `state`: the block of its first place here, a block's size, and its counters.
    first_block: u32,
    block_words: u32,
    capacity: u32,
    counters: u32,
    // The scene's `instances` in `assets`, and this step's requests in `shared_data`.
    entries: u32,
    entry_count: u32,
    requests: u32,
    user_words: u32,
    seed: u32,
}

// The places that were free in this step, and how many of them are taken.
const FREE = 0u;
const TAKEN = 1u;
// The instances that this run of the scene has started.
const STARTED = 2u;
// 0 unless an instance runs, or has yet to start. It is HAS_STARTS if one starts in this step or later in this loop.
const IS_BUSY = 3u;
const HAS_STARTS = 3u;
const ALL_SPAWNED = 4u;
const ALL_DROPPED = 5u;
// The list of free places. After it, each entry has one more than the last loop in which it started.
const FREE_LIST = 6u;

fn own_effect() -> Effect {
    let a = params.data[params.table];
    let b = params.data[params.table + 1u];
    let c = params.data[params.table + 2u];
    let scene_seed = select(c.y, state[state_base + INSTANCE_SEED], INSTANCED);
    return Effect(a.x + instance_place * a.z * a.y, a.y, a.z, state_base + a.w, b.x, b.y, b.z, b.w, hash_u32(c.x ^ scene_seed));
}

// The transform of the scene's own instance, at the end of the step or at its start.
fn parent_transform(steps_back: u32) -> Transform {
    if INSTANCED {
        return load_transform(state_base + INSTANCE_TRANSFORM + steps_back * TRANSFORM_WORDS);
    }
    return NO_TRANSFORM;
}

fn parent_has(flag: u32) -> bool {
    return INSTANCED && (state[state_base + INSTANCE_FLAGS] & flag) != 0u;
}

// Takes this step's nth free place for a new instance, and returns its block.
fn open_instance(effect: Effect, nth: u32) -> u32 {
    let block = effect.first_block + state[effect.counters + FREE_LIST + nth] * effect.block_words;
    for (var word = 0u; word < INSTANCE_USER + effect.user_words; word++) {
        state[block + word] = 0u;
    }
    state[block + INSTANCE_FLAGS] = RUNNING | STARTING | NEEDS_RESET;
    state[block + INSTANCE_SEED] = hash_u32(effect.seed + hash_u32(state[effect.counters + STARTED] + nth));
    return block;
}

fn place_instance(block: u32, now: Transform, before: Transform) {
    store_transform(block + INSTANCE_TRANSFORM, now);
    store_transform(block + INSTANCE_TRANSFORM + TRANSFORM_WORDS, before);
}

fn count_starts(effect: Effect, wanted: u32) {
    let granted = min(wanted, state[effect.counters + FREE] - state[effect.counters + TAKEN]);
    state[effect.counters + TAKEN] += granted;
    state[effect.counters + IS_BUSY] |= select(0u, HAS_STARTS, granted > 0u);
    state[effect.counters + ALL_SPAWNED] = saturating_add(state[effect.counters + ALL_SPAWNED], granted);
    state[effect.counters + ALL_DROPPED] = saturating_add(state[effect.counters + ALL_DROPPED], wanted - granted);
}
