//! Pressure projection, part 2 of 3: solves for the pressure that cancels the divergence.
//! Put it in its own stage, with many `iterations`: about 1.5 for each cell across the grid.
//!
//! Each iteration moves a cell's pressure toward the mean of its neighbours (Jacobi), and then overshoots by
//! Chebyshev's rule. This takes far fewer iterations than Jacobi alone. The solve starts from the previous step's
//! pressure.

import air;

/// The smoke grid. By default, the grid that the stage runs over.
var<input> grid: Grid;

/// The pressure one iteration earlier.
var<cell> earlier_pressure: f32;

/// The Chebyshev weight for this iteration. It depends on the longest wave that fits the grid, assuming a solid floor.
fn overshoot() -> f32 {
    let sides = vec3f(grid.resolution);
    let counts = vec3f(sides > vec3f(1.0));
    let waves = radians(180.0) / sides * vec3f(1.0, 0.5, 1.0);
    let gap = min(0.5 * dot(waves * waves, counts) / max(dot(counts, counts), 1.0), 0.5);
    let decay = (1.0 - sqrt(gap * (2.0 - gap))) / (1.0 - gap);
    let so_far = pow(decay, 2.0 * f32(Engine.iteration));
    return select(2.0 * decay * (1.0 + so_far) / ((1.0 - gap) * (1.0 + so_far * decay * decay)), 1.0, Engine.iteration == 0u);
}

fn main() {
    let cell = Cell.coordinates;
    let open_below = air::open_below(Cell.walls, grid.resolution);
    let open_above = air::open_above(Cell.walls, grid.resolution);
    let below = vec3f(grid[cell - air::X].pressure, grid[cell - air::Y].pressure, grid[cell - air::Z].pressure);
    let above = vec3f(grid[cell + air::X].pressure, grid[cell + air::Y].pressure, grid[cell + air::Z].pressure);
    // Outside the grid the pressure is 0.
    let around = dot(below * vec3f(cell > vec3i()), open_below) + dot(above, open_above);
    let faces = dot(open_below + open_above, vec3f(1.0));
    let mean = (around - Cell.divergence * grid.cell_size) / max(faces, 1.0);
    let next = mix(Cell.earlier_pressure, mean, overshoot());
    Cell.earlier_pressure = Cell.pressure;
    Cell.pressure = select(next, 0.0, faces == 0.0 || air::is_outside(cell, grid.resolution));
}
