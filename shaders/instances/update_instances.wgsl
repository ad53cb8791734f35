// A scan over an effect's places. It applies changes to the running instances, and lists the free
// places in order.

import faults;
import place_scan;
import requests;

fn block_at(place: u32) -> u32 {
    return own_effect().first_block + place * own_effect().block_words;
}

fn is_free(block: u32) -> bool {
    return (state[block + INSTANCE_FLAGS] & RUNNING) == 0u;
}

fn update_instance(effect: Effect, block: u32) {
    let entry = state[block + INSTANCE_ENTRY];
    let change = find_change(effect, state[block + INSTANCE_KEY]);
    let has_lost_parent = INSTANCED && (!is_running() || frame.step == 0u);
    state[block + INSTANCE_FLAGS] |= select(0u, STOPPED, parent_has(STOPPED));
    if has_lost_parent || entry > effect.entry_count {
        state[block + INSTANCE_FLAGS] = NEEDS_RESET;
    } else if entry > 0u {
        // An instance follows its entry, so that a save can move it.
        apply_request(effect, entry_at(effect, entry - 1u), block);
    } else if change != MISSING {
        apply_request(effect, request_at(effect, change), block);
    } else {
        store_transform(block + INSTANCE_TRANSFORM + TRANSFORM_WORDS, load_transform(block + INSTANCE_TRANSFORM));
    }
}

fn scan_count() -> u32 {
    return select(own_effect().capacity, 0u, halted());
}

fn weigh(nth: u32) -> u32 {
    if !is_free(block_at(nth)) {
        update_instance(own_effect(), block_at(nth));
    }
    return u32(is_free(block_at(nth)));
}

fn place(nth: u32, before: u32) -> u32 {
    let is_listed = is_free(block_at(nth));
    if is_listed {
        state[own_effect().counters + FREE_LIST + before] = nth;
    }
    return u32(is_listed);
}

fn finish_scan(free: u32) {
    let effect = own_effect();
    state[effect.counters + STARTED] += state[effect.counters + TAKEN];
    state[effect.counters + FREE] = free;
    state[effect.counters + TAKEN] = 0u;
    state[effect.counters + IS_BUSY] = u32(free < effect.capacity || (effect.entry_count > 0u && parent_has(HAS_LATER_LOOP)));
}
