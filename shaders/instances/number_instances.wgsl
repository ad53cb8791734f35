// Three scans over an effect's places. They number the new instances, list the places to reset, and
// find the last place in use. The last two also size the dispatches over places.

import dispatch_args;
import kernel_scan;

const NUMBERING = 0u;
const RESETTING = 1u;

// The effect's entries in `dispatch_args`: a workgroup for each place, some for each place that must
// be reset, and an invocation for each place.
const PLACE_GROUPS = 0u;
const RESETS = 1u;
const PLACES = 2u;

var<private> segment: u32;

fn enter_segment(which: u32) {
    segment = which;
}

// The first item is not a place. Its value is the number that the new instances count on from.
fn scan_count() -> u32 {
    return 1u + place_count();
}

fn weigh(item: u32) -> u32 {
    if item == 0u {
        return select(0u, summary_word(NUMBERED), segment == NUMBERING);
    }
    enter_place(item - 1u);
    // After a fault an instance goes on starting, but it is reset only once.
    let is_new = has_flag(STARTING) && has_flag(NEEDS_RESET);
    return u32(select(has_flag(select(RUNNING | NEEDS_RESET, NEEDS_RESET, segment == RESETTING)), is_new, segment == NUMBERING));
}

fn set_places_in_use(count: u32) {
    state[params.data[1].z + PLACES_IN_USE] = count;
    dispatch_args[params.dispatch_args / 4u + PLACE_GROUPS] = vec4u(count, 1u, 1u, 0u);
    dispatch_args[params.dispatch_args / 4u + PLACES] = vec4u(divide_up(count, PLACE_GROUP_SIZE), 1u, 1u, 0u);
}

// The first item shares its thread with `finish_scan`, which runs after it.
fn place(item: u32, before: u32) -> u32 {
    let own = weigh(item);
    if own == 0u || item == 0u {
        return own;
    }
    if segment == NUMBERING {
        state[state_base + INSTANCE_NUMBER] = before;
    } else if segment == RESETTING {
        state[params.data[1].z + RESET_LIST + before] = item - 1u;
    } else if before + 1u == scan_total {
        set_places_in_use(item);
    }
    return own;
}

fn finish_scan(total: u32) {
    if segment == NUMBERING {
        state[params.data[1].z + NUMBERED] = total;
    } else if segment == RESETTING {
        dispatch_args[params.dispatch_args / 4u + RESETS] = vec4u(total, reset_groups(), 1u, 0u);
    } else if total == 0u {
        set_places_in_use(0u);
    }
}
