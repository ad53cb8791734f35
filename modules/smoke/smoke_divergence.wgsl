//! Pressure projection, part 1 of 3: computes the divergence, which is each cell's net outflow of air.
//! Put it in its own stage, after the forces.

import air;

/// The smoke grid. By default, the grid that the stage runs over.
var<input> grid: Grid;

fn main() {
    let cell = Cell.coordinates;
    let above = vec3f(grid[cell + air::X].velocity.x, grid[cell + air::Y].velocity.y, grid[cell + air::Z].velocity.z);
    let outflow = dot(above - Cell.velocity, vec3f(1.0));
    Cell.divergence = select(outflow / grid.cell_size, 0.0, air::is_outside(cell, grid.resolution));
}
