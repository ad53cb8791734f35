// The neighbour grid: space is cut into cells, which are hashed into buckets. Its *entries* are the
// particles, sorted by bucket and then by id. Each instance has its own grid.

import bindings;
import hashed_cells;

// Offsets in `shared_data`.
struct Grid {
    // The first entry of each bucket, and the end of the last.
    starts: u32,
    // For each entry: its position, its id, its `packed_position`, and its slot from `first_slot` on.
    positions: u32,
    cell_size: f32,
    ids: u32,
    packed: u32,
    slots: u32,
}

// A packed position has ten bits an axis: a cell's 128 steps, repeating after eight cells.
const CELL_STEPS = 128.0;
const PACKED_CELLS = 8;
const PACKED_STEPS = 1024.0;
const PACKED_SHIFTS = vec3u(0u, 10u, 20u);

fn grid_at(start: u32) -> Grid {
    let a = params.data[start] + vec4u(shared_base, shared_base, 0u, shared_base);
    let b = params.data[start + 1u].xy + shared_base;
    return Grid(a.x, a.y, bitcast<f32>(a.z), a.w, b.x, b.y);
}

fn steps_of(cell_size: f32, position: vec3f) -> vec3f {
    let cell = cell_of(cell_size, position);
    let inside = clamp(position * (1.0 / cell_size) - vec3f(cell), vec3f(), vec3f(0.9999));
    return (vec3f(cell & vec3i(PACKED_CELLS - 1)) + inside) * CELL_STEPS;
}

// One word tells a search that most entries are out of its reach.
fn packed_position(cell_size: f32, position: vec3f) -> u32 {
    let bits = min(vec3u(steps_of(cell_size, position)), vec3u(1023u)) << PACKED_SHIFTS;
    return bits.x | bits.y | bits.z;
}

fn load_shared_vec3(at: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(shared_data[at], shared_data[at + 1u], shared_data[at + 2u]));
}
