// Spatial hashing for the neighbour grid: positions map to cells, and cells hash to buckets.

// A power of two that scales with the number of living particles, not with the capacity.
fn bucket_count(particles: u32) -> u32 {
    return 2u << firstLeadingBit(max(particles, 2u) - 1u);
}

fn cell_of(cell_size: f32, position: vec3f) -> vec3i {
    return vec3i(clamp(floor(position * (1.0 / cell_size)), vec3f(-1e9), vec3f(1e9)));
}

// Cells along x get consecutive buckets, so a row of cells is one contiguous range of entries.
// Rows start along the R2 sequence, so those of a compact cloud overlap less than random ones would.
fn bucket_of(cell: vec3i, buckets: u32) -> u32 {
    let bits = bitcast<vec3u>(cell);
    let row = bits.y * 0xc13fa9a9u + bits.z * 0x91e10da5u;
    return (bits.x + (row >> (32u - firstLeadingBit(buckets)))) & (buckets - 1u);
}
