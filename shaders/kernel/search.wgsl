// The state of a neighbour search. `reader.near` starts it and `reader.next` advances it.

// A run of up to 32 entries of the grid, and a bit for each that may be in reach.
struct pl_a_Runs {
    firsts: vec4u,
    hits: vec4u,
}

struct pl_a_Neighbour {
    // The neighbour that was found last.
    id: u32,
    position: vec3f,
    // The remaining fields are private to the search. This is that neighbour's entry in the grid.
    entry: u32,
    center: vec3f,
    radius: f32,
    low: vec3i,
    high: vec3i,
    // The y and z of the row of cells that is being scanned, its next entry, and how many are left.
    row: vec2i,
    unscanned: u32,
    left: u32,
    scans_all: bool,
    // A queue of twelve runs. It is not an array, so that it can stay in registers.
    front: pl_a_Runs,
    middle: pl_a_Runs,
    back: pl_a_Runs,
}
