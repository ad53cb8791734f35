// Takes a handler's events up to its limit, evaluates `spawn` for each, and sizes the dispatches
// that follow.

import allocate_births;
import faults;
import handler;

const THREADS = 128u;

var<workgroup> chunk_sums: array<u32, THREADS>;
// `run` writes the value of `spawn` here.
var<private> exported: u32;

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) thread: u32, @builtin(workgroup_id) group: vec3u) {
    enter_place(group.x);
    let handler = own_handler();
    let has_started = !INSTANCED || state[own_record() + STEPS] > 0u;
    let raised = select(0u, state[handler.raised], has_started);
    let taken = min(raised, handler.limit);
    let spawning = select(0u, taken, handler.apply == APPLY_TO_SPAWNED);
    let chunk = max((spawning + THREADS - 1u) / THREADS, 16u);
    let first = thread * chunk;
    let end = min(first + chunk, spawning);
    var births = 0u;
    for (var number = first; number < end; number++) {
        open_event(number);
        particle_id = event_id();
        // Each event has its own budget, but after a runaway the rest get none.
        loop_iterations *= u32(loop_iterations > LOOP_BUDGET);
        run();
        shared_data[handler.firsts + number] = births;
        births = saturating_add(births, exported);
    }
    chunk_sums[thread] = births;
    workgroupBarrier();
    var before = 0u;
    for (var earlier = 0u; earlier < thread && first < end; earlier++) {
        before = saturating_add(before, chunk_sums[earlier]);
    }
    for (var number = first; number < end; number++) {
        shared_data[handler.firsts + number] = saturating_add(shared_data[handler.firsts + number], before);
    }
    if thread == (max(spawning, 1u) - 1u) / chunk {
        state[handler.counter] = taken;
        state[handler.counter + 1u] = saturating_add(state[handler.counter + 1u], raised - taken);
        if handler.apply == APPLY_TO_SPAWNED {
            allocate_births(saturating_add(before, births));
        } else {
            set_dispatch_size(BIRTHS, select(particle_count() * u32(taken > 0u), taken, handler.apply == APPLY_TO_SOURCE), GROUP_SIZE);
        }
    }
}
