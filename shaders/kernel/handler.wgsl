// Finds the event that a handler is processing. The generated `own_handler` identifies the handler.

import bindings;
import runtime;

struct Handler {
    // Offsets of this step's event count in `state`, and of the event queue in `shared_data`.
    raised: u32,
    queue: u32,
    // In `state`: the number of events that it takes, and the total dropped because of its limit.
    counter: u32,
    limit: u32,
    // In `shared_data`: an exclusive prefix sum of the births per event.
    firsts: u32,
    apply: u32,
}

const APPLY_TO_SPAWNED = 0u;
const APPLY_TO_SOURCE = 2u;

// The slot of the event's payload, and this particle's index among those spawned for the event.
var<private> event_slot: u32;
var<private> event_index: u32;

fn handler_at(start: u32) -> Handler {
    let a = params.data[start] + vec4u(state_base, shared_base, state_base, 0u);
    let b = params.data[start + 1u];
    return Handler(a.x, a.y, a.z, a.w, shared_base + b.x, b.y);
}

fn events_taken() -> u32 {
    return state[own_handler().counter];
}

fn open_event(number: u32) {
    event_number = number;
    event_slot = shared_data[own_handler().queue + number];
}

// Finds the event that spawned a particle: the last one whose first birth is not after `birth`.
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
