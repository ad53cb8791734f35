// Looks up published particles. Their ids start at `ids` in `shared_data`, in order of birth.

import bindings;

fn id_at(ids: u32, count: u32, index: u32) -> u32 {
    if index >= count {
        return MISSING;
    }
    return shared_data[ids + index];
}

fn index_of(ids: u32, count: u32, id: u32) -> u32 {
    if count == 0u {
        return MISSING;
    }
    let first = shared_data[ids];
    // Ids wrap, so they are compared by their distance from the oldest.
    let wanted = id - first;
    let last = shared_data[ids + count - 1u] - first;
    if wanted > last {
        return MISSING;
    }
    // Ids increase by at least one per slot, which bounds the search. Without gaps no search is
    // needed.
    var low = count - 1u - min(last - wanted, count - 1u);
    var high = min(wanted, count - 1u);
    if low < high {
        loop {
            let middle = (low + high) / 2u;
            if shared_data[ids + middle] - first < wanted {
                low = middle + 1u;
            } else {
                high = middle;
            }
            if low == high {
                break;
            }
        }
    }
    return select(MISSING, low, shared_data[ids + low] == id);
}
