// Applies changes to an effect's running instances, lists its free places, and starts the instances
// that the scene lists or the CPU requests. New instances take the lowest free places, in order.

import faults;
import requests;
import workgroup_scan;

fn parent_has(flag: u32) -> bool {
    return INSTANCED && (state[state_base + INSTANCE_FLAGS] & flag) != 0u;
}

fn runs_at(block: u32) -> bool {
    return (state[block + INSTANCE_FLAGS] & RUNNING) != 0u;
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

fn started_word(effect: Effect, entry: u32) -> u32 {
    return effect.counters + FREE_LIST + effect.capacity + entry;
}

// The steps until an entry starts in this loop, or MISSING if it does not.
fn steps_to_entry(effect: Effect, entry: u32) -> u32 {
    let start = request_word(entry_at(effect, entry), REQUEST_KEY);
    let wait = start - min(start, frame.timeline_step);
    let is_open = is_running() && wait < frame.active_steps && state[started_word(effect, entry)] != frame.loop_index + 1u;
    return select(MISSING, wait, is_open);
}

@compute @workgroup_size(SCAN_THREADS)
fn main(@builtin(local_invocation_index) thread: u32, @builtin(workgroup_id) group: vec3u) {
    enter_place(group.x);
    let effect = effect_in(group.x);
    let is_halted = halted();
    let places = chunk_of(thread, select(effect.capacity, 0u, is_halted));
    let entries = chunk_of(thread, select(effect.entry_count, 0u, is_halted));

    // Free places, entries that are due, and entries that are due later.
    var counts = vec4u();
    for (var place = places.x; place < places.y; place++) {
        let block = effect.first_block + place * effect.block_words;
        if runs_at(block) {
            update_instance(effect, block);
        }
        counts.x += u32(!runs_at(block));
    }
    for (var entry = entries.x; entry < entries.y; entry++) {
        let wait = steps_to_entry(effect, entry);
        counts += vec4u(0u, u32(wait == 0u), u32(wait != 0u && wait != MISSING), 0u);
    }
    let scan = scan_workgroup(thread, counts);
    var next = scan.before;
    for (var place = places.x; place < places.y; place++) {
        if !runs_at(effect.first_block + place * effect.block_words) {
            state[effect.counters + FREE_LIST + next.x] = place;
            next.x++;
        }
    }
    if thread == 0u {
        state[effect.counters + STARTED] += state[effect.counters + TAKEN];
    }
    storageBarrier();

    let free = scan.total.x;
    for (var entry = entries.x; entry < entries.y; entry++) {
        if steps_to_entry(effect, entry) == 0u {
            state[started_word(effect, entry)] = frame.loop_index + 1u;
            if next.y < free {
                let block = start_request(effect, entry_at(effect, entry), next.y);
                state[block + INSTANCE_ENTRY] = entry + 1u;
            }
            next.y++;
        }
    }
    let requested = select(request_count(effect, START_COUNT), 0u, is_halted);
    for (var index = thread; index < requested && scan.total.y + index < free; index += SCAN_THREADS) {
        let block = start_request(effect, request_at(effect, index), scan.total.y + index);
        state[block + INSTANCE_KEY] = request_word(request_at(effect, index), REQUEST_KEY);
    }
    storageBarrier();

    if thread == 0u {
        let starts_later = scan.total.z > 0u || (effect.entry_count > 0u && parent_has(HAS_LATER_LOOP));
        state[effect.counters + FREE] = free;
        state[effect.counters + TAKEN] = 0u;
        state[effect.counters + IS_BUSY] = u32(free < effect.capacity || starts_later);
        count_starts(effect, scan.total.y + requested + select(request_count(effect, SURPLUS_COUNT), 0u, is_halted));
        for (var which = 0u; which < FIRST_REQUEST && !INSTANCED; which++) {
            shared_data[effect.requests + which] = 0u;
        }
    }
}
