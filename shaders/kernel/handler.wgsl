// Finds the event that a handler is at. The generated `own_handler` says which handler this is.

import bindings;
import runtime;

struct Handler {
    // In `state`: the events of this step. In `shared_data`: their queue.
    raised: u32,
    queue: u32,
    // In `state`: the events that it takes, and those that were over its limit so far.
    counter: u32,
    limit: u32,
    // In `shared_data`: for each event, the births of the events before it.
    firsts: u32,
    apply: u32,
}

const APPLY_TO_SPAWNED = 0u;
const APPLY_TO_SOURCE = 2u;

// Where the event's payload is, and which of the particles spawned for it this is.
var<private> event_slot: u32;
var<private> event_index: u32;

fn handler_at(start: u32) -> Handler {
    let a = params.data[start];
    let b = params.data[start + 1u];
    return Handler(a.x, a.y, a.z, a.w, b.x, b.y);
}

fn events_taken() -> u32 {
    return state[own_handler().counter];
}

fn open_event(number: u32) {
    event_number = number;
    event_slot = shared_data[own_handler().queue + number];
}

// The last event whose births do not start after this one.
fn open_event_of_birth(birth: u32) {
    let firsts = own_handler().firsts;
    var number = 0u;
    var end = events_taken();
    while end - number > 1u {
        let middle = (number + end) / 2u;
        let is_early_enough = shared_data[firsts + middle] <= birth;
        number = select(number, middle, is_early_enough);
        end = select(middle, end, is_early_enough);
    }
    event_index = birth - shared_data[firsts + number];
    open_event(number);
}
