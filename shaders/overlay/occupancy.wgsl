// Draws a box for each occupied cell of the neighbour grid, coloured by its particle count. The
// first particle in a cell adds the box.

import hashed_cells;
import measurements;

// The instance's block of `shared_data`.
var<private> block: u32;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    // Dead particles have left the columns, but not yet the grid.
    let entries = select(state[emitter.count], shared_data[offsets.published_count], emitter.lists == MISSING);
    for (var nth = invocation.x; nth < entries; nth += INVOCATIONS) {
        let slot = living_slot(nth);
        let entry = slot % emitter.room;
        block = offsets.first_block + slot / emitter.room * offsets.block_words;
        let count = shared_data[block + offsets.published_count];
        let cell = cell_at(entry);
        let bucket = block + offsets.starts + bucket_of(cell, bucket_count(count));
        var inside = 0u;
        var is_first = entry < count;
        for (var other = shared_data[bucket]; other < shared_data[bucket + 1u] && is_first && inside < 16u; other++) {
            let is_inside = all(cell_at(other) == cell);
            inside += u32(is_inside);
            is_first = !(is_inside && other < entry);
        }
        for (var edge = 0u; edge < 12u && is_first; edge++) {
            let along = vec3f(vec3u(edge / 4u) == vec3u(0u, 1u, 2u));
            // A little inside the cell, so that neighbours do not share edges.
            let start = vec3f(cell) + 0.05 + 0.9 * (along.yzx * f32(edge % 2u) + along.zxy * f32(edge / 2u % 2u));
            let end = (start + 0.9 * along) * offsets.cell_size;
            add_line(transform_point(space_of(slot), start * offsets.cell_size), transform_point(space_of(slot), end), vec4f(ramp_at(f32(inside - 1u) / 15.0), 0.6));
        }
    }
}

fn cell_at(entry: u32) -> vec3i {
    return cell_of(offsets.cell_size, load_shared_vec3(block + offsets.positions + 3u * entry));
}
