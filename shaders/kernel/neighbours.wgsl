// Finds every particle within a radius, once each and in the same order in every run.

import buckets;
import search;

fn start_search(grid: Grid, count: u32, center: vec3f, radius: f32) -> pl_a_Neighbour {
    // The margin covers rounding, for a neighbour exactly on both the radius and a cell boundary.
    let reach = vec3f(max(radius, 0.0) * 1.0001) + abs(center) * 1e-6;
    let low = cell_of(grid.cell_size, center - reach);
    let high = cell_of(grid.cell_size, center + reach);
    let cells = vec3f(high - low) + 1.0;
    // If the radius spans many cells, testing every particle is faster.
    let scans_all = !(max(cells.x, cells.y * cells.z) < f32(count));
    let before_first_row = select(low.yz - vec2i(1, 0), high.yz, scans_all);
    return pl_a_Neighbour(MISSING, vec3f(), center, radius, low, high, before_first_row, 0u, select(0u, count, scans_all), scans_all);
}

fn next_neighbour(grid: Grid, count: u32, search: ptr<function, pl_a_Neighbour>) -> bool {
    var s = *search;
    var found = false;
    while !found && (s.left > 0u || any(s.row != s.high.yz)) {
        if s.left == 0u {
            s.row = select(s.row + vec2i(1, 0), vec2i(s.low.y, s.row.y + 1), s.row.x == s.high.y);
            let first = bucket_of(vec3i(s.low.x, s.row), bucket_count(count));
            let last = bucket_of(vec3i(s.high.x, s.row), bucket_count(count));
            s.entry = shared_data[grid.starts + first];
            // A row of cells can wrap around from the last bucket to the first.
            s.left = shared_data[grid.starts + last + 1u] + select(0u, count, last < first) - s.entry;
        }
        if s.left > 0u {
            let at = grid.entries + 4u * select(s.entry, s.entry - count, s.entry >= count);
            s.position = load_shared_vec3(at);
            s.id = shared_data[at + 3u];
            s.entry++;
            s.left--;
            // Other rows can hash to these buckets. Skip their particles, or they would be found
            // twice.
            let is_in_row = s.scans_all || all(cell_of(grid.cell_size, s.position).yz == s.row);
            found = is_in_row && distance(s.position, s.center) <= s.radius;
        }
    }
    *search = s;
    return found;
}
