// Builds an emitter's work lists from the counts of its instances, and sizes its dispatches. The
// table says whether to size them to nothing after a fault.

import dispatch_args;
import faults;
import workgroup_scan;

fn counts_at(place: u32) -> vec4u {
    enter_place(place);
    return vec4u(state[own_record() + WORK], particle_count(), state[own_record() + REMAINS], 0u);
}

@compute @workgroup_size(SCAN_THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    let chunk = chunk_of(thread, places_in_use());
    var sum = vec4u();
    for (var place = chunk.x; place < chunk.y; place++) {
        sum += counts_at(place);
    }
    let scan = scan_workgroup(thread, sum);
    sum = scan.before;
    for (var place = chunk.x; place < chunk.y; place++) {
        let at = own_lists() + LISTS + place;
        state[at + WORK_LIST * place_count()] = sum[WORK_LIST];
        state[at + PARTICLE_LIST * place_count()] = sum[PARTICLE_LIST];
        state[at + REMAINS_LIST * place_count()] = sum[REMAINS_LIST];
        sum += counts_at(place);
    }
    if thread == 0u {
        for (var list = 0u; list < LISTS; list++) {
            state[own_lists() + list] = scan.total[list];
        }
        let total = select(scan.total, vec4u(), params.data[params.table].x != 0u && halted());
        write_dispatch_args(BIRTHS, total[WORK_LIST], GROUP_SIZE);
        write_dispatch_args(MOVERS, total[WORK_LIST], GROUP_SIZE);
        // publish.wgsl needs an invocation for each place.
        write_dispatch_args(PARTICLES, max(total[PARTICLE_LIST], places_in_use()), GROUP_SIZE);
        write_dispatch_args(CHAINS, total[PARTICLE_LIST] / params.links, CHAIN_GROUP_SIZE);
    }
}
