//! Vorticity confinement: strengthens the small eddies that a coarse grid smooths away. Put it in a stage over a grid.
//! The direction of the force uses the curl from the previous step, which saves a stage.

import air;
import geometry;

/// Higher values make the smoke more turbulent.
@range(0.0, 30.0) @unit("factor") var<input> strength: f32 = 8.0;
/// The smoke grid. By default, the grid that the stage runs over.
var<input> grid: Grid;

/// The magnitude of the curl.
var<cell> spin: f32;

fn slope(axis: vec3i) -> vec3f {
    return (grid[Cell.coordinates + axis].velocity - grid[Cell.coordinates - axis].velocity) / (2.0 * grid.cell_size);
}

fn spin_slope(axis: vec3i) -> f32 {
    return grid[Cell.coordinates + axis].spin - grid[Cell.coordinates - axis].spin;
}

fn main() {
    let d = mat3x3f(slope(air::X), slope(air::Y), slope(air::Z));
    let curl = vec3f(d[1].z - d[2].y, d[2].x - d[0].z, d[0].y - d[1].x);
    let toward_core = geometry::direction_or(vec3f(spin_slope(air::X), spin_slope(air::Y), spin_slope(air::Z)), vec3f());
    Cell.velocity += strength * grid.cell_size * cross(toward_core, curl) * Engine.dt;
    Cell.spin = length(curl);
}
