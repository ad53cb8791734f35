// Indexes the cells of a grid. In memory x varies fastest, then y, then z.

import faults;

alias pl_as_cell = vec3i;

struct Cells {
    resolution: vec3i,
    corner: vec3f,
    size: f32,
    // The directions of its three axes in the world.
    axes: mat3x3f,
}

fn cells_at(start: u32) -> Cells {
    let place = bitcast<vec4f>(params.data[start + 1u]);
    return Cells(vec3i(params.data[start].xyz), place.xyz, place.w, mat3x3f(1, 0, 0, 0, 1, 0, 0, 0, 1));
}

// For a grid that follows its emitter. The third entry has the places in `state` of the emitter's
// position, orientation and scale.
fn local_cells_at(start: u32) -> Cells {
    let local = cells_at(start);
    let places = params.data[start + 2u];
    let scale = emitter_vector(places.z, vec4f(1.0)).x;
    let q = emitter_vector(places.y, vec4f(0.0, 0.0, 0.0, 1.0));
    let skew = mat3x3f(0.0, q.z, -q.y, -q.z, 0.0, q.x, q.y, -q.x, 0.0);
    let axes = (local.axes + (skew * q.w + skew * skew) * 2.0) * select(1.0, -1.0, scale < 0.0);
    let size = max(abs(scale), 1e-9);
    return Cells(local.resolution, emitter_vector(places.x, vec4f()).xyz + axes * local.corner * size, local.size * size, axes);
}

fn emitter_vector(at: u32, fallback: vec4f) -> vec4f {
    if at == MISSING {
        return fallback;
    }
    return bitcast<vec4f>(vec4u(state[at], state[at + 1u], state[at + 2u], state[at + 3u]));
}

// A position in the world, in cells from the corner.
fn in_cells(cells: Cells, position: vec3f) -> vec3f {
    return (position - cells.corner) * cells.axes / cells.size;
}

fn coordinates_of(cells: Cells, index: u32) -> vec3i {
    let sides = vec3u(cells.resolution);
    let row = index / sides.x;
    let layer = row / sides.y;
    return vec3i(vec3u(index - row * sides.x, row - layer * sides.y, layer));
}

fn cell_center(cells: Cells, index: u32) -> vec3f {
    return cells.corner + cells.axes * (vec3f(coordinates_of(cells, index)) + 0.5) * cells.size;
}

// A cell outside the grid is clamped to the nearest one.
fn index_of_cell(cells: Cells, cell: vec3i) -> u32 {
    let inside = clamp(cell, vec3i(), cells.resolution - 1);
    return u32((inside.z * cells.resolution.y + inside.y) * cells.resolution.x + inside.x);
}

fn contains_cell(cells: Cells, cell: vec3i) -> bool {
    return all(vec3u(cell) < vec3u(cells.resolution));
}

// A 2D grid extends infinitely along z.
fn contains_position(cells: Cells, position: vec3f) -> bool {
    let place = in_cells(cells, position) * vec3f(1.0, 1.0, f32(cells.resolution.z > 1));
    return all(place >= vec3f()) && all(place <= vec3f(cells.resolution));
}

struct CellWeight {
    index: u32,
    weight: f32,
}

// One of the eight cells whose centres surround a position.
fn trilinear_corner(cells: Cells, position: vec3f, corner: u32) -> CellWeight {
    let place = clamp(in_cells(cells, position) - 0.5, vec3f(), vec3f(cells.resolution - 1));
    let is_far = (vec3u(corner) & vec3u(1u, 2u, 4u)) != vec3u();
    let fractions = select(1.0 - fract(place), fract(place), is_far);
    return CellWeight(index_of_cell(cells, vec3i(place) + vec3i(is_far)), fractions.x * fractions.y * fractions.z);
}


// Float addition depends on the order, and integer addition does not. So sums use 32.32 fixed
// point.
fn add_float(at: u32, value: f32) {
    let size = min(abs(value), 0x1p30f);
    let bits = vec2u(u32(fract(size) * 0x1p32f), u32(size));
    let sum = select(bits, vec2u(0u - bits.x, ~bits.y + u32(bits.x == 0u)), value < 0.0);
    let whole = sum.y + u32(atomicAdd(&atomics[at], sum.x) > ~sum.x);
    if whole != 0u {
        atomicAdd(&atomics[at + 1u], whole);
    }
}
