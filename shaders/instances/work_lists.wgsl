// Spreads the work of all instances densely over one dispatch or draw. size_lists.wgsl writes an
// emitter's lists to `state`: each list's total, and then for each list an exclusive prefix sum over
// the places. *Landmarks* follow: the place of every so-manyth living particle, and then the last place.

// The particles that are being born or moved, the living ones, and the remains of dead ones.
const WORK_LIST = 0u;
const PARTICLE_LIST = 1u;
const REMAINS_LIST = 2u;
const LISTS = 3u;

// An index past any capacity.
const NO_WORK = 0x40000000u;

fn first_landmark(lists: u32, places: u32) -> u32 {
    return lists + LISTS * (1u + places);
}

// A full place has one or two landmarks. `room` is its slots.
fn landmark_shift(room: u32) -> u32 {
    return firstLeadingBit(room);
}

// Whether so few slots are empty that an invocation for each slot is quicker than a search for each particle.
fn is_nearly_full(particles: u32, in_use: u32, room: u32) -> bool {
    return 4u * particles >= 3u * in_use * room;
}

// The place that the nth unit of work belongs to, and its index there. The bisection over living
// particles only has to look between two landmarks.
fn find_work(lists: u32, list: u32, places: u32, in_use: u32, room: u32, nth: u32) -> vec2u {
    let firsts = lists + LISTS + list * places;
    let has_work = nth < state[lists + list];
    var place = 0u;
    var left = in_use;
    if list == PARTICLE_LIST {
        let landmark = first_landmark(lists, places) + select(0u, nth >> landmark_shift(room), has_work);
        place = state[landmark];
        left = select(1u, state[landmark + 1u] - place + 1u, has_work);
    }
    loop {
        place += select(0u, left / 2u, state[firsts + place + left / 2u] <= nth);
        left -= left / 2u;
        if left <= 1u {
            break;
        }
    }
    return vec2u(place, select(NO_WORK, nth - state[firsts + place], has_work));
}
