// Finds every particle within a radius, once each and in the same order in every run.
//
// A search first tests the packed positions of many entries, and queues those that may be in reach.
// So the invocations that run together scan in step, and then each takes one neighbour at a time.

import buckets;
import search;

const QUEUED_RUNS = 12u;

fn start_search(grid: Grid, count: u32, center: vec3f, radius: f32) -> pl_a_Neighbour {
    // The margin covers rounding, for a neighbour exactly on both the radius and a cell boundary.
    let reach = vec3f(max(radius, 0.0) * 1.0001) + abs(center) * 1e-6;
    var search = pl_a_Neighbour();
    search.id = MISSING;
    search.entry = MISSING;
    search.center = center;
    search.radius = radius;
    search.low = cell_of(grid.cell_size, center - reach);
    search.high = cell_of(grid.cell_size, center + reach);
    let cells = vec3f(search.high - search.low) + 1.0;
    // If the radius spans many cells, testing every particle is faster.
    search.scans_all = !(max(cells.x, cells.y * cells.z) < f32(count));
    search.row = select(search.low.yz - vec2i(1, 0), search.high.yz, search.scans_all);
    search.left = select(0u, count, search.scans_all);
    return search;
}

fn has_unscanned(search: pl_a_Neighbour) -> bool {
    return search.left > 0u || any(search.row != search.high.yz);
}

// Whether packed positions cannot tell all of the search's rows apart.
fn is_wide(search: pl_a_Neighbour) -> bool {
    return !search.scans_all && any(search.high.yz - search.low.yz >= vec2i(PACKED_CELLS));
}

fn open_next_row(grid: Grid, count: u32, search: ptr<function, pl_a_Neighbour>) {
    let s = *search;
    let row = select(s.row + vec2i(1, 0), vec2i(s.low.y, s.row.y + 1), s.row.x == s.high.y);
    let first = bucket_of(vec3i(s.low.x, row), bucket_count(count));
    let last = bucket_of(vec3i(s.high.x, row), bucket_count(count));
    let start = shared_data[grid.starts + first];
    (*search).row = row;
    (*search).unscanned = select(start, 0u, start == count);
    // A row of cells can wrap around from the last bucket to the first.
    (*search).left = shared_data[grid.starts + last + 1u] + select(0u, count, last < first) - start;
}

// A bit for each entry of a run that may be in reach.
fn scan_run(grid: Grid, search: pl_a_Neighbour, entries: u32) -> u32 {
    // An entry is within 0.87 steps of the middle of its step. Distances across the repeat only shrink.
    let middle = steps_of(grid.cell_size, search.center) - 0.5;
    let reach = (search.radius * 1.0001 + length(search.center) * 1e-6) * (CELL_STEPS / grid.cell_size) + 0.9;
    // Other rows can hash to these buckets. Their particles are skipped, or they would be found twice.
    let row = vec2u(search.row & vec2i(PACKED_CELLS - 1)) << (PACKED_SHIFTS.yz + 7u);
    let row_bits = select((7u << 17u) | (7u << 27u), 0u, search.scans_all);
    var hits = 0u;
    var nth = 0u;
    loop {
        let packed = shared_data[grid.packed + search.unscanned + nth];
        let apart = vec3f(vec3i((vec3u(packed) >> PACKED_SHIFTS) & vec3u(1023u))) - middle;
        let nearest = min(abs(apart), PACKED_STEPS - abs(apart));
        let is_hit = nth < entries && dot(nearest, nearest) <= reach * reach && ((packed ^ (row.x | row.y)) & row_bits) == 0u;
        hits |= u32(is_hit) << nth;
        nth++;
        continuing {
            break if nth >= entries;
        }
    }
    return hits;
}

fn with_run(runs: pl_a_Runs, is_place: vec4<bool>, first: u32, hits: u32) -> pl_a_Runs {
    return pl_a_Runs(select(runs.firsts, vec4u(first), is_place), select(runs.hits, vec4u(hits), is_place));
}

fn fill_queue(grid: Grid, count: u32, search: ptr<function, pl_a_Neighbour>) {
    var s = *search;
    var queued = 0u;
    loop {
        if s.left == 0u {
            open_next_row(grid, count, &s);
        }
        let entries = min(min(s.left, 32u), count - s.unscanned);
        let hits = scan_run(grid, s, entries);
        s.front = with_run(s.front, vec4u(queued) == vec4u(0u, 1u, 2u, 3u), s.unscanned, hits);
        s.middle = with_run(s.middle, vec4u(queued) == vec4u(4u, 5u, 6u, 7u), s.unscanned, hits);
        s.back = with_run(s.back, vec4u(queued) == vec4u(8u, 9u, 10u, 11u), s.unscanned, hits);
        queued += u32(hits != 0u);
        s.unscanned = select(s.unscanned + entries, 0u, s.unscanned + entries == count);
        s.left -= entries;
        continuing {
            // A wide search queues one run at a time, so that `row` is that of its entries.
            break if !has_unscanned(s) || queued == select(QUEUED_RUNS, 1u, is_wide(s));
        }
    }
    *search = s;
}

fn shifted(runs: pl_a_Runs, behind: pl_a_Runs) -> pl_a_Runs {
    return pl_a_Runs(vec4u(runs.firsts.yzw, behind.firsts.x), vec4u(runs.hits.yzw, behind.hits.x));
}

// Takes the first entry out of the queue.
fn pop_entry(search: ptr<function, pl_a_Neighbour>) -> u32 {
    let s = *search;
    let rest = s.front.hits.x & (s.front.hits.x - 1u);
    (*search).front.hits.x = rest;
    if rest == 0u {
        (*search).front = shifted(s.front, s.middle);
        (*search).middle = shifted(s.middle, s.back);
        (*search).back = shifted(s.back, pl_a_Runs());
    }
    return s.front.firsts.x + firstTrailingBit(s.front.hits.x);
}

fn next_neighbour(grid: Grid, count: u32, search: ptr<function, pl_a_Neighbour>) -> bool {
    var s = *search;
    var found = false;
    loop {
        if s.front.hits.x == 0u && has_unscanned(s) {
            fill_queue(grid, count, &s);
        }
        let has_entry = s.front.hits.x != 0u;
        let entry = select(0u, pop_entry(&s), has_entry);
        let position = load_shared_vec3(grid.positions + 3u * entry);
        let is_in_row = !is_wide(s) || all(cell_of(grid.cell_size, position).yz == s.row);
        found = has_entry && is_in_row && distance(position, s.center) <= s.radius;
        s.entry = select(s.entry, entry, found);
        s.position = select(s.position, position, found);
        continuing {
            break if found || !has_entry;
        }
    }
    s.id = select(s.id, shared_data[grid.ids + select(0u, s.entry, found)], found);
    *search = s;
    return found;
}
