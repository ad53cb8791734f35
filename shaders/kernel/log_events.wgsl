// Appends a step's events to the log that a host reads back. The CPU sorts them, so the order of
// instances may vary here. An entry is the emitter, the channel's counter, the step and the instance's
// key; and then the payload.
//
// It is a scan whose first item reserves room for all. That item's value is where the room starts.
//
// The table holds the log's offsets in `atomics` and in `shared_data`, the emitter and an entry's
// words; the offsets of the channel's counter and queue; and each attribute's offset and size.

import bindings;
import instance_layout;
import place_scan;

const LOG_WORDS = 0x20000u;
// In `atomics`: the words that were asked for and that were written, and the events that did not fit.
const ASKED = 0u;
const WRITTEN = 1u;
const LOST = 2u;

fn events_raised() -> u32 {
    return state[state_base + params.data[params.table + 1u].x];
}

fn scan_count() -> u32 {
    return min(events_raised(), LOG_WORDS / params.data[params.table].w);
}

fn weigh(number: u32) -> u32 {
    if number > 0u {
        return 0u;
    }
    let log = params.data[params.table];
    let start = min(atomicAdd(&atomics[log.x + ASKED], scan_count() * log.w), LOG_WORDS);
    let fitting = min(events_raised(), (LOG_WORDS - start) / log.w);
    atomicAdd(&atomics[log.x + LOST], events_raised() - fitting);
    atomicMax(&atomics[log.x + WRITTEN], select(0u, start + fitting * log.w, fitting > 0u));
    return start;
}

fn place(number: u32, before: u32) -> u32 {
    let log = params.data[params.table];
    let channel = params.data[params.table + 1u];
    if scan_total + (number + 1u) * log.w > LOG_WORDS {
        return 0u;
    }
    var at = log.y + scan_total + number * log.w;
    let slot = shared_data[shared_base + channel.y + number];
    shared_data[at] = log.z;
    shared_data[at + 1u] = channel.x;
    shared_data[at + 2u] = scene_step() + 1u;
    shared_data[at + 3u] = select(0u, state[state_base + INSTANCE_KEY], INSTANCED);
    at += 4u;
    for (var index = 2u; index < params.table_length / 4u; index++) {
        let column = params.data[params.table + index];
        for (var word = 0u; word < column.y; word++) {
            shared_data[at] = shared_data[shared_base + column.x + slot * column.y + word];
            at++;
        }
    }
    return 0u;
}

fn finish_scan(start: u32) {}
