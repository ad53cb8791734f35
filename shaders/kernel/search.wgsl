// The state of a neighbour search. `reader.near` starts it and `reader.next` advances it.

struct pl_a_Neighbour {
    // The neighbour that was found last.
    id: u32,
    position: vec3f,
    // The remaining fields are private to the search.
    center: vec3f,
    radius: f32,
    low: vec3i,
    high: vec3i,
    // The y and z of the row of cells that is being scanned, the next entry, and how many are left
    // in the row.
    row: vec2i,
    entry: u32,
    left: u32,
    scans_all: bool,
}
