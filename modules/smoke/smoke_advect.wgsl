//! Advects smoke, heat and velocity with the air. Each cell samples the position that its contents came from. Put it
//! first in a stage over a grid.

import air;

/// How quickly the smoke fades.
@range(0.0, 5.0) @unit("1/s") var<input> thinning: f32 = 0.3;
/// How quickly the heat fades.
@range(0.0, 5.0) @unit("1/s") var<input> cooling: f32 = 0.6;
/// The smoke grid. By default, the grid that the stage runs over.
var<input> grid: Grid;

fn main() {
    let cell = Cell.coordinates;
    let above = vec3f(grid[cell + air::X].velocity.x, grid[cell + air::Y].velocity.y, grid[cell + air::Z].velocity.z);
    let origin = Cell.position - grid.axes * (0.5 * (Cell.velocity + above) * Engine.dt);
    // Clean air comes in from outside.
    let is_inside = f32(all((cell > vec3i()) | (grid.resolution == vec3i(1))) && !air::is_outside(cell, grid.resolution));
    Cell.velocity = grid.at(origin).velocity;
    Cell.density = grid.at(origin).density * exp(-thinning * Engine.dt) * is_inside;
    Cell.temperature = grid.at(origin).temperature * exp(-cooling * Engine.dt) * is_inside;
}
