// A scan over the instances that the scene lists, followed by those that the CPU requests. The ones
// that are due take the lowest free places, in order.

import faults;
import place_scan;
import requests;

fn started_word(effect: Effect, entry: u32) -> u32 {
    return effect.counters + FREE_LIST + effect.capacity + entry;
}

// The steps until an item starts in this loop, or MISSING if it does not.
fn steps_to_start(effect: Effect, item: u32) -> u32 {
    if item >= effect.entry_count {
        return 0u;
    }
    let start = request_word(entry_at(effect, item), REQUEST_KEY);
    let wait = start - min(start, frame.timeline_step);
    let is_open = is_running() && wait < frame.active_steps && state[started_word(effect, item)] != frame.loop_index + 1u;
    return select(MISSING, wait, is_open);
}

fn scan_count() -> u32 {
    return select(own_effect().entry_count + request_count(own_effect(), START_COUNT), 0u, halted());
}

fn weigh(item: u32) -> u32 {
    let wait = steps_to_start(own_effect(), item);
    if wait != 0u && wait != MISSING {
        // All that write here write the same.
        state[own_effect().counters + IS_BUSY] = HAS_STARTS;
    }
    return u32(wait == 0u);
}

fn place(item: u32, before: u32) -> u32 {
    let effect = own_effect();
    if steps_to_start(effect, item) != 0u {
        return 0u;
    }
    let is_entry = item < effect.entry_count;
    let request = Request(select(request_at(effect, item - effect.entry_count).start, entry_at(effect, item).start, is_entry), is_entry);
    if is_entry {
        state[started_word(effect, item)] = frame.loop_index + 1u;
    }
    if before < state[effect.counters + FREE] {
        let block = start_request(effect, request, before);
        state[block + INSTANCE_ENTRY] = select(0u, item + 1u, is_entry);
        state[block + INSTANCE_KEY] = select(request_word(request, REQUEST_KEY), 0u, is_entry);
    }
    return 1u;
}

fn finish_scan(due: u32) {
    let effect = own_effect();
    count_starts(effect, due + select(request_count(effect, SURPLUS_COUNT), 0u, halted()));
    for (var which = 0u; which < FIRST_REQUEST && !INSTANCED; which++) {
        shared_data[effect.requests + which] = 0u;
    }
}
