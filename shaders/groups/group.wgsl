// What is fixed about a sort group.

import shared_header;

struct Group {
    // The slices that are drawn.
    slices: u32,
    members: u32,
    // Which of the scan's dispatches this is.
    scan_dispatch: u32,
    // Where the slices' ranges start, after the pairs.
    first_range: u32,
    // For each member: the indices of one instance of its draw, and the items in that.
    shapes: array<vec4u, 255>,
}

@group(0) @binding(0) var<uniform> sort_group: Group;
