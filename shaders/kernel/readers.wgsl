// Looks up published particles. Their ids start at `ids` in `seen`, in ascending order.

fn id_at(ids: u32, count: u32, index: u32) -> u32 {
    if index >= count {
        return MISSING;
    }
    return seen[ids + index];
}

fn index_of(ids: u32, count: u32, id: u32) -> u32 {
    if count == 0u {
        return MISSING;
    }
    let first = seen[ids];
    let last = seen[ids + count - 1u];
    if id < first || id > last {
        return MISSING;
    }
    // Ids rise by at least one, which leaves nothing to search when there are no gaps.
    var low = count - 1u - min(last - id, count - 1u);
    var high = min(id - first, count - 1u);
    if low < high {
        loop {
            let middle = (low + high) / 2u;
            if seen[ids + middle] < id {
                low = middle + 1u;
            } else {
                high = middle;
            }
            if low == high {
                break;
            }
        }
    }
    return select(MISSING, low, seen[ids + low] == id);
}
