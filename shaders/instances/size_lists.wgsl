// A scan over the places for each of an emitter's work lists. It builds the list from the counts of
// the instances, and sizes its dispatches. The table says whether to size them to nothing after a fault.

import dispatch_args;
import faults;
import kernel_scan;

var<private> list: u32;

fn enter_segment(which: u32) {
    list = which;
}

fn scan_count() -> u32 {
    return places_in_use();
}

fn weigh(nth: u32) -> u32 {
    enter_place(nth);
    return state[own_record() + select(select(REMAINS, COUNT, list == PARTICLE_LIST), WORK, list == WORK_LIST)];
}

fn set_landmark(index: u32, nth: u32) {
    state[first_landmark(own_lists(), place_count()) + index] = nth;
}

fn landmarks_below(particles: u32) -> u32 {
    return divide_up(particles, 1u << landmark_shift(params.room));
}

fn place(nth: u32, before: u32) -> u32 {
    let own = weigh(nth);
    state[own_lists() + LISTS + list * place_count() + nth] = before;
    for (var index = landmarks_below(before); list == PARTICLE_LIST && index < landmarks_below(before + own); index++) {
        set_landmark(index, nth);
    }
    return own;
}

fn finish_scan(total: u32) {
    state[own_lists() + list] = total;
    let is_halted = params.data[params.table].x != 0u && halted();
    let work = select(total, 0u, is_halted);
    if list == WORK_LIST {
        write_dispatch_args(BIRTHS, work, GROUP_SIZE);
        write_dispatch_args(MOVERS, work, GROUP_SIZE);
    } else if list == PARTICLE_LIST {
        set_landmark(landmarks_below(total), max(places_in_use(), 1u) - 1u);
        // publish.wgsl needs an invocation for each place, and `enter_particle` may need one for each slot.
        let per_place = select(1u, params.room, is_nearly_full(total, places_in_use(), params.room));
        write_dispatch_args(PARTICLES, select(max(total, per_place * places_in_use()), 0u, is_halted), GROUP_SIZE);
        write_dispatch_args(CHAINS, work / params.links, CHAIN_GROUP_SIZE);
    }
}
