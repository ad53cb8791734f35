// Spatial hashing for the neighbour grid: positions map to cells, and cells hash to buckets.

// A power of two that scales with the number of living particles, not with the capacity.
fn bucket_count(particles: u32) -> u32 {
    return 2u << firstLeadingBit(max(particles, 2u) - 1u);
}

fn cell_of(cell_size: f32, position: vec3f) -> vec3i {
    return vec3i(clamp(floor(position * (1.0 / cell_size)), vec3f(-1e9), vec3f(1e9)));
}

// Cells along x get consecutive buckets, so a row of cells is one contiguous range of entries.
fn bucket_of(cell: vec3i, buckets: u32) -> u32 {
    let bits = bitcast<vec3u>(cell);
    let row = (bits.y * 0x9e3779b1u) ^ (bits.z * 0x85ebca77u);
    return (bits.x + (((row ^ (row >> 15u)) * 0x2c1b3c6du) >> 7u)) & (buckets - 1u);
}
