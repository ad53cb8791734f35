//! The projection, 3 of 3: lets the pressure push the air, so that none piles up. In a stage of its own.

import air;

/// By default the grid that the stage is over.
var<input> grid: Grid;

fn main() {
    let cell = Cell.coordinates;
    let below = vec3f(grid[cell - air::X].pressure, grid[cell - air::Y].pressure, grid[cell - air::Z].pressure);
    Cell.velocity -= (Cell.pressure - below * vec3f(cell > vec3i())) * air::open_below(Cell.walls, grid.resolution);
}
