// The neighbour grid: space is cut into cells, which are hashed into buckets, and particles are
// sorted by bucket. Each instance has its own grid, in which slots count from `first_slot`.

import bindings;
import hashed_cells;

// Offsets in `shared_data`, except for `counts`, which is an offset in `atomics`.
struct Grid {
    // The first entry of each bucket, and the end of the last.
    starts: u32,
    // Four words per particle (position and id), sorted by bucket and then by id.
    entries: u32,
    cell_size: f32,
    // The published positions and ids.
    positions: u32,
    ids: u32,
    // Used during the build: each bucket's size, each particle's index in its bucket, and the slots
    // in that order.
    counts: u32,
    arrivals: u32,
    arrived: u32,
}

fn grid_at(start: u32) -> Grid {
    let a = params.data[start] + vec4u(shared_base, shared_base, 0u, shared_base);
    let b = params.data[start + 1u] + vec4u(shared_base, atomics_base, shared_base, shared_base);
    return Grid(a.x, a.y, bitcast<f32>(a.z), a.w, b.x, b.y, b.z, b.w);
}

fn load_shared_vec3(at: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(shared_data[at], shared_data[at + 1u], shared_data[at + 2u]));
}

fn bucket_of_slot(grid: Grid, slot: u32, particles: u32) -> u32 {
    return bucket_of(cell_of(grid.cell_size, load_shared_vec3(grid.positions + 3u * slot)), bucket_count(particles));
}
