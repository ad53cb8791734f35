//! Pressure projection, part 3 of 3: subtracts the pressure gradient, which removes the air's divergence.
//! Put it in its own stage.

import air;

/// The smoke grid. By default, the grid that the stage runs over.
var<input> grid: Grid;

fn main() {
    let cell = Cell.coordinates;
    let below = vec3f(grid[cell - air::X].pressure, grid[cell - air::Y].pressure, grid[cell - air::Z].pressure);
    Cell.velocity -= (Cell.pressure - below * vec3f(cell > vec3i())) * air::open_below(Cell.walls, grid.resolution);
}
