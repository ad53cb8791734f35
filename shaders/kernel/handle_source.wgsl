// Runs a handler's modules for each particle that raised the event and is still alive. The
// particles are sorted by id.

import columns;
import handler;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let number = enter_work(WORK_LIST, invocation.x);
    if number >= events_taken() || particle_count() == 0u {
        return;
    }
    open_event(number);
    let id = event_id();
    var slot = first_slot;
    for (var stride = 1u << firstLeadingBit(particle_count()); stride > 0u; stride /= 2u) {
        if slot + stride < first_slot + particle_count() && words[slot + stride] <= id {
            slot += stride;
        }
    }
    if words[slot] == id {
        run(slot);
    }
}
