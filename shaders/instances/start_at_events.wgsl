// Starts an instance for each event that an `[[effect.on_event]]` takes.

import effect;
import faults;
import handler;

const THREADS = 64u;

// `run` writes the handler's keys here, and its user values into the block.
var<private> new_block: u32;
var<private> new_transform: Transform;

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) thread: u32, @builtin(workgroup_id) group: vec3u) {
    enter_place(group.x);
    let effect = effect_in(group.x);
    let handler = own_handler();
    let raised = select(state[handler.raised], 0u, halted());
    let first = state[effect.counters + TAKEN];
    let granted = min(min(raised, handler.limit), state[effect.counters + FREE] - first);
    for (var number = thread; number < granted; number += THREADS) {
        open_event(number);
        particle_id = event_id();
        loop_iterations *= u32(loop_iterations > LOOP_BUDGET);
        new_block = open_instance(effect, first + number);
        // Events are in the world. What the handler leaves out is as the scene's own instance has it.
        new_transform = Transform(vec3f(), 1.0, parent_transform(0u).orientation);
        run();
        new_transform.scale *= parent_transform(0u).scale;
        let turn = new_transform.orientation;
        new_transform.orientation = select(NO_TRANSFORM.orientation, normalize(turn), dot(turn, turn) > 1e-24);
        place_instance(new_block, new_transform, new_transform);
    }
    storageBarrier();
    if thread == 0u {
        let taken = min(raised, handler.limit);
        count_starts(effect, taken);
        state[effect.counters + ALL_DROPPED] = saturating_add(state[effect.counters + ALL_DROPPED], raised - taken);
    }
}
