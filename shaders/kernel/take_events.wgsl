// A scan over a handler's events, up to its limit. It evaluates `spawn` for each, and sizes the
// dispatches that follow.

import allocate_births;
import faults;
import handler;
import place_scan;

// `run` writes the value of `spawn` here.
var<private> exported: u32;

fn events_raised() -> u32 {
    let has_started = !INSTANCED || state[own_record() + STEPS] > 0u;
    return select(0u, state[own_handler().raised], has_started);
}

fn scan_count() -> u32 {
    return select(0u, min(events_raised(), own_handler().limit), own_handler().apply == APPLY_TO_SPAWNED);
}

fn weigh(number: u32) -> u32 {
    open_event(number);
    particle_id = event_id();
    // Each event has its own budget, but after a runaway the rest get none.
    loop_iterations *= u32(loop_iterations > LOOP_BUDGET);
    run();
    shared_data[own_handler().firsts + number] = exported;
    return exported;
}

fn place(number: u32, before: u32) -> u32 {
    let births = shared_data[own_handler().firsts + number];
    shared_data[own_handler().firsts + number] = before;
    return births;
}

fn finish_scan(births: u32) {
    let handler = own_handler();
    let raised = events_raised();
    let taken = min(raised, handler.limit);
    state[handler.counter] = taken;
    state[handler.counter + 1u] = saturating_add(state[handler.counter + 1u], raised - taken);
    if handler.apply == APPLY_TO_SPAWNED {
        allocate_births(births);
    } else {
        set_dispatch_size(BIRTHS, select(particle_count() * u32(taken > 0u), taken, handler.apply == APPLY_TO_SOURCE), GROUP_SIZE);
    }
}
