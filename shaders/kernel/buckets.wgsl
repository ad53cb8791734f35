// The neighbour grid: space is cut into cells, which are hashed into buckets, and particles are sorted by bucket.

// Where its parts are in `seen`, except for `tallies`, which is in `marks`.
struct Grid {
    // The first entry of each bucket, and the end of the last.
    starts: u32,
    // Four words for each particle, in order of bucket and then of id: its position and its id.
    entries: u32,
    cell_size: f32,
    // The published positions and ids.
    positions: u32,
    ids: u32,
    // While it is built: the size of each bucket, each particle's place in its bucket, and the slots in that order.
    tallies: u32,
    arrivals: u32,
    arrived: u32,
}

fn grid_at(start: u32) -> Grid {
    let a = params.data[start];
    let b = params.data[start + 1u];
    return Grid(a.x, a.y, bitcast<f32>(a.z), a.w, b.x, b.y, b.z, b.w);
}

fn seen_vec3(at: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(seen[at], seen[at + 1u], seen[at + 2u]));
}

// A power of two, so that the work follows the living and not the capacity.
fn bucket_count(particles: u32) -> u32 {
    return 2u << firstLeadingBit(max(particles, 2u) - 1u);
}

fn cell_of(grid: Grid, position: vec3f) -> vec3i {
    return vec3i(clamp(floor(position * (1.0 / grid.cell_size)), vec3f(-1e9), vec3f(1e9)));
}

// Cells along x get consecutive buckets, so that a row of them is one run of entries.
fn bucket_of(cell: vec3i, buckets: u32) -> u32 {
    let bits = bitcast<vec3u>(cell);
    let row = (bits.y * 0x9e3779b1u) ^ (bits.z * 0x85ebca77u);
    return (bits.x + (((row ^ (row >> 15u)) * 0x2c1b3c6du) >> 7u)) & (buckets - 1u);
}

fn bucket_of_slot(grid: Grid, slot: u32, particles: u32) -> u32 {
    return bucket_of(cell_of(grid, seen_vec3(grid.positions + 3u * slot)), bucket_count(particles));
}
