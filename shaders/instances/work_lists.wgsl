// Spreads the work of all instances densely over one dispatch or draw. size_lists.wgsl writes an
// emitter's lists to `state`: each list's total, and then for each list an exclusive prefix sum over
// the places.

// The particles that are being born or moved, the living ones, and the remains of dead ones.
const WORK_LIST = 0u;
const PARTICLE_LIST = 1u;
const REMAINS_LIST = 2u;
const LISTS = 3u;

// An index past any capacity.
const NO_WORK = 0x40000000u;

// The place that the nth unit of work belongs to, and its index there.
fn find_work(lists: u32, list: u32, places: u32, in_use: u32, nth: u32) -> vec2u {
    let firsts = lists + LISTS + list * places;
    var place = 0u;
    var first = 0u;
    for (var left = in_use; left > 1u; left -= left / 2u) {
        let start = state[firsts + place + left / 2u];
        place += select(0u, left / 2u, start <= nth);
        first = select(first, start, start <= nth);
    }
    return vec2u(place, select(NO_WORK, nth - first, nth < state[lists + list]));
}
