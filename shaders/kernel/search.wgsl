// The state of a neighbour search. `reader.near` starts it and `reader.next` advances it.

// Three runs of up to 32 entries of the grid, and a bit for each entry that may be in reach.
struct pl_a_Runs {
    firsts: vec3u,
    hits: vec3u,
}

// What stays the same during a search. Not every compiler moves such values out of the loops.
struct pl_a_Query {
    center: vec3f,
    radius: f32,
    // The same sphere in the steps of a packed position, with a margin.
    middle: vec3f,
    squared_reach: f32,
    low: vec3i,
    high: vec3i,
    // The grid's entries and buckets, and its offsets as in `Grid`.
    count: u32,
    buckets: u32,
    starts: u32,
    packed: u32,
    positions: u32,
    ids: u32,
    cell_size: f32,
    scans_all: bool,
    // Whether packed positions cannot tell all of the rows apart.
    is_wide: bool,
}

struct pl_a_Neighbour {
    // The neighbour that was found last.
    id: u32,
    position: vec3f,
    // The remaining fields are private to the search. This is that neighbour's entry in the grid.
    entry: u32,
    query: pl_a_Query,
    // The y and z of the row of cells that is being scanned, its next entry, and how many are left.
    row: vec2i,
    unscanned: u32,
    left: u32,
    // A queue of nine runs. It is not an array, so that it can stay in registers.
    front: pl_a_Runs,
    middle: pl_a_Runs,
    back: pl_a_Runs,
}
