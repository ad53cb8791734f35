// Numbers an effect's new instances, lists the places to reset, and sizes the dispatches that have a
// workgroup for each place.

import dispatch_args;
import workgroup_scan;

var<workgroup> last_in_use: atomic<u32>;

fn counts_at(place: u32) -> vec4u {
    enter_place(place);
    return vec4u(u32(has_flag(STARTING)), u32(has_flag(NEEDS_RESET)), 0u, 0u);
}

@compute @workgroup_size(SCAN_THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    let summary = params.data[1].z;
    let chunk = chunk_of(thread, place_count());
    let numbered = summary_word(NUMBERED);
    atomicStore(&last_in_use, 0u);
    var sum = vec4u();
    var in_use = 0u;
    for (var place = chunk.x; place < chunk.y; place++) {
        sum += counts_at(place);
        in_use = select(in_use, place + 1u, has_flag(RUNNING | NEEDS_RESET));
    }
    let scan = scan_workgroup(thread, sum);
    atomicMax(&last_in_use, in_use);
    sum = scan.before;
    for (var place = chunk.x; place < chunk.y; place++) {
        let own = counts_at(place);
        if own.x != 0u {
            state[state_base + INSTANCE_NUMBER] = numbered + sum.x;
        }
        if own.y != 0u {
            state[summary + RESET_LIST + sum.y] = place;
        }
        sum += own;
    }
    workgroupBarrier();
    storageBarrier();
    if thread == 0u {
        state[summary + NUMBERED] = numbered + scan.total.x;
        state[summary + PLACES_IN_USE] = atomicLoad(&last_in_use);
        dispatch_args[params.dispatch_args / 4u] = vec4u(atomicLoad(&last_in_use), 1u, 1u, 0u);
        dispatch_args[params.dispatch_args / 4u + 1u] = vec4u(scan.total.y, 1u, 1u, 0u);
    }
}
