//! Lifts warm air, and lets thick smoke sink. Put it in a stage over a grid.

import air;

/// The upward acceleration for each unit of temperature.
@range(0.0, 20.0) @unit("m/s²") var<input> lift: f32 = 3.0;
/// The downward acceleration for each unit of density.
@range(0.0, 20.0) @unit("m/s²") var<input> weight: f32 = 0.2;

/// The smoke grid. By default, the grid that the stage runs over.
var<input> grid: Grid;

fn main() {
    let up = vec3f(0.0, 1.0, 0.0) * grid.axes;
    Cell.velocity += up * ((lift * Cell.temperature - weight * Cell.density) * Engine.dt);
}
