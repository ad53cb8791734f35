//! The rows and columns of a sheet. A cell is a particle's column and row.

/// The number of columns, and of rows.
const SIZE = vec2i(vec2u(Chain.columns, Chain.count / Chain.columns));

fn cell_of(index: u32) -> vec2i {
    return vec2i(vec2u(index % Chain.columns, index / Chain.columns));
}

fn own_cell() -> vec2i {
    return cell_of(Particle.link_index);
}

fn has(cell: vec2i) -> bool {
    return all(cell >= vec2i()) && all(cell < SIZE);
}

/// The `link_index` of the particle that is at the cell, or nearest to it.
fn index_at(cell: vec2i) -> u32 {
    let inside = vec2u(clamp(cell, vec2i(), SIZE - 1));
    return inside.y * Chain.columns + inside.x;
}
