// Starts an instance for each event that an `[[effect.on_event]]` takes. As a scan, it can count
// the starts after all have been made.

import effect;
import faults;
import handler;
import place_scan;

// `run` writes the handler's keys here, and its user values into the block.
var<private> new_block: u32;
var<private> new_transform: Transform;

// The first item is not an event. Its value carries their number to the end, past a fault in them.
fn scan_count() -> u32 {
    let counters = own_effect().counters;
    let granted = min(min(state[own_handler().raised], own_handler().limit), state[counters + FREE] - state[counters + TAKEN]);
    return select(1u + granted, 0u, halted());
}

fn weigh(item: u32) -> u32 {
    if item == 0u {
        return state[own_handler().raised];
    }
    let effect = own_effect();
    open_event(item - 1u);
    particle_id = event_id();
    loop_iterations *= u32(loop_iterations > LOOP_BUDGET);
    new_block = open_instance(effect, state[effect.counters + TAKEN] + item - 1u);
    // Events are in the world. What the handler leaves out is as the scene's own instance has it.
    new_transform = Transform(vec3f(), 1.0, parent_transform(0u).orientation);
    run();
    new_transform.scale *= parent_transform(0u).scale;
    let turn = new_transform.orientation;
    new_transform.orientation = select(NO_TRANSFORM.orientation, normalize(turn), dot(turn, turn) > 1e-24);
    place_instance(new_block, new_transform, new_transform);
    return 0u;
}

fn place(item: u32, before: u32) -> u32 {
    return 0u;
}

fn finish_scan(raised: u32) {
    let effect = own_effect();
    let taken = min(raised, own_handler().limit);
    count_starts(effect, taken);
    state[effect.counters + ALL_DROPPED] = saturating_add(state[effect.counters + ALL_DROPPED], raised - taken);
}
