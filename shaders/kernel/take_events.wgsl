// Takes a handler's events up to its limit, works out `spawn` for each, and sizes the dispatches that follow.

const WORKERS = 128u;

var<workgroup> in_share: array<u32, WORKERS>;
// Where `run` leaves `spawn`.
var<private> exported: u32;

@compute @workgroup_size(WORKERS)
fn main(@builtin(local_invocation_index) worker: u32) {
    let handler = own_handler();
    let raised = state[handler.raised];
    let taken = min(raised, handler.limit);
    let spawning = select(0u, taken, handler.apply == APPLY_TO_SPAWNED);
    let share = max((spawning + WORKERS - 1u) / WORKERS, 16u);
    let first = worker * share;
    let end = min(first + share, spawning);
    var births = 0u;
    for (var number = first; number < end; number++) {
        open_event(number);
        particle_id = event_id();
        loop_iterations = 0u;
        run();
        seen[handler.firsts + number] = births;
        births = saturating_add(births, exported);
    }
    in_share[worker] = births;
    workgroupBarrier();
    var before = 0u;
    for (var earlier = 0u; earlier < worker && first < end; earlier++) {
        before = saturating_add(before, in_share[earlier]);
    }
    for (var number = first; number < end; number++) {
        seen[handler.firsts + number] = saturating_add(seen[handler.firsts + number], before);
    }
    if worker == (max(spawning, 1u) - 1u) / share {
        state[handler.tally] = taken;
        state[handler.tally + 1u] = saturating_add(state[handler.tally + 1u], raised - taken);
        if handler.apply == APPLY_TO_SPAWNED {
            give_birth(saturating_add(before, births));
        } else {
            launch(BIRTHS, select(particle_count() * u32(taken > 0u), taken, handler.apply == APPLY_TO_SOURCE), GROUP_SIZE);
        }
    }
}
