// Finds every particle within a radius, once each and in the same order in every run.
//
// A search first tests the packed positions of many entries, and queues those that may be in reach.
// So the invocations that run together scan in step, and then each takes one neighbour at a time.

import buckets;
import search;

const QUEUED_RUNS = 9u;

fn start_search(grid: Grid, count: u32, center: vec3f, radius: f32) -> pl_a_Neighbour {
    // The margin covers rounding, for a neighbour exactly on both the radius and a cell boundary.
    let reach = vec3f(max(radius, 0.0) * 1.0001) + abs(center) * 1e-6;
    let low = cell_of(grid.cell_size, center - reach);
    let high = cell_of(grid.cell_size, center + reach);
    let cells = vec3f(high - low) + 1.0;
    // If the radius spans many cells, testing every particle is faster.
    let scans_all = !(cells.x * cells.y * cells.z < f32(count));
    let is_wide = !scans_all && any(high.yz - low.yz >= vec2i(PACKED_CELLS));
    // An entry is within 0.87 steps of the middle of its step.
    let middle = steps_of(grid.cell_size, center) - 0.5;
    let steps = (radius * 1.0001 + length(center) * 1e-6) * (CELL_STEPS / grid.cell_size) + 0.9;

    var search = pl_a_Neighbour();
    search.id = MISSING;
    search.entry = MISSING;
    search.query = pl_a_Query(
        center, radius, middle, steps * steps, low, high,
        count, bucket_count(count), grid.starts, grid.packed, grid.positions, grid.ids, grid.cell_size, scans_all, is_wide,
    );
    search.row = select(low.yz - vec2i(1, 0), high.yz, scans_all);
    search.left = select(0u, count, scans_all);
    return search;
}

fn has_unscanned(query: pl_a_Query, search: ptr<function, pl_a_Neighbour>) -> bool {
    return ((*search).left > 0u) | any((*search).row != query.high.yz);
}

fn open_next_row(query: pl_a_Query, search: ptr<function, pl_a_Neighbour>) {
    let before = (*search).row;
    let row = select(before + vec2i(1, 0), vec2i(query.low.y, before.y + 1), before.x == query.high.y);
    let first = bucket_of(vec3i(query.low.x, row), query.buckets);
    let last = bucket_of(vec3i(query.high.x, row), query.buckets);
    let start = shared_data[query.starts + first];
    (*search).row = row;
    (*search).unscanned = select(start, 0u, start == query.count);
    // A row of cells can wrap around from the last bucket to the first.
    (*search).left = shared_data[query.starts + last + 1u] + select(0u, query.count, last < first) - start;
}

// A bit for each entry of a run that may be in reach.
fn scan_run(query: pl_a_Query, row: vec2i, first: u32, entries: u32) -> u32 {
    // Other rows can hash to these buckets. Their particles are skipped, or they would be found twice.
    let own_row = vec2u(row & vec2i(PACKED_CELLS - 1)) << (PACKED_SHIFTS.yz + 7u);
    let row_bits = select((7u << 17u) | (7u << 27u), 0u, query.scans_all);
    var hits = 0u;
    var nth = 0u;
    loop {
        let packed = shared_data[query.packed + first + nth];
        let apart = vec3f(vec3i((vec3u(packed) >> PACKED_SHIFTS) & vec3u(1023u))) - query.middle;
        // Distances across the repeat only shrink.
        let nearest = min(abs(apart), PACKED_STEPS - abs(apart));
        let is_in_row = ((packed ^ (own_row.x | own_row.y)) & row_bits) == 0u;
        hits |= u32(is_in_row & (dot(nearest, nearest) <= query.squared_reach)) << nth;
        nth++;
        if nth >= entries {
            break;
        }
    }
    return select(hits, 0u, entries == 0u);
}

fn with_run(runs: pl_a_Runs, is_place: vec3<bool>, first: u32, hits: u32) -> pl_a_Runs {
    return pl_a_Runs(select(runs.firsts, vec3u(first), is_place), select(runs.hits, vec3u(hits), is_place));
}

fn fill_queue(query: pl_a_Query, search: ptr<function, pl_a_Neighbour>) {
    var queued = 0u;
    loop {
        if (*search).left == 0u {
            open_next_row(query, search);
        }
        let first = (*search).unscanned;
        let entries = min(min((*search).left, 32u), query.count - first);
        let hits = scan_run(query, (*search).row, first, entries);
        (*search).front = with_run((*search).front, vec3u(queued) == vec3u(0u, 1u, 2u), first, hits);
        (*search).middle = with_run((*search).middle, vec3u(queued) == vec3u(3u, 4u, 5u), first, hits);
        (*search).back = with_run((*search).back, vec3u(queued) == vec3u(6u, 7u, 8u), first, hits);
        queued += u32(hits != 0u);
        (*search).unscanned = select(first + entries, 0u, first + entries == query.count);
        (*search).left -= entries;
        // A wide search queues one run at a time, so that `row` is that of its entries.
        if !has_unscanned(query, search) | (queued == select(QUEUED_RUNS, 1u, query.is_wide)) {
            break;
        }
    }
}

fn shifted(runs: pl_a_Runs, behind: pl_a_Runs) -> pl_a_Runs {
    return pl_a_Runs(vec3u(runs.firsts.yz, behind.firsts.x), vec3u(runs.hits.yz, behind.hits.x));
}

// Takes the first entry out of the queue.
fn pop_entry(search: ptr<function, pl_a_Neighbour>) -> u32 {
    let front = (*search).front;
    let rest = front.hits.x & (front.hits.x - 1u);
    (*search).front.hits.x = rest;
    if rest == 0u {
        (*search).front = shifted(front, (*search).middle);
        (*search).middle = shifted((*search).middle, (*search).back);
        (*search).back = shifted((*search).back, pl_a_Runs());
    }
    return front.firsts.x + firstTrailingBit(front.hits.x);
}

fn next_neighbour(search: ptr<function, pl_a_Neighbour>) -> bool {
    let query = (*search).query;
    var found = false;
    loop {
        if ((*search).front.hits.x == 0u) & has_unscanned(query, search) {
            fill_queue(query, search);
        }
        let has_entry = (*search).front.hits.x != 0u;
        let entry = select(0u, pop_entry(search), has_entry);
        let position = load_shared_vec3(query.positions + 3u * entry);
        let is_in_row = !query.is_wide | all(cell_of(query.cell_size, position).yz == (*search).row);
        found = has_entry & is_in_row & (distance(position, query.center) <= query.radius);
        (*search).entry = select((*search).entry, entry, found);
        (*search).position = select((*search).position, position, found);
        if found | !has_entry {
            break;
        }
    }
    (*search).id = select((*search).id, shared_data[query.ids + select(0u, (*search).entry, found)], found);
    return found;
}
