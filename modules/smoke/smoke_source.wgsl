//! Adds smoke, heat and velocity to the cells inside a sphere. Put it in a stage over a grid.

import air;
import noise;

/// The centre of the sphere. In a 2D grid, z is ignored.
@range(-10.0, 10.0) @unit("m") var<input> center: vec3f = vec3f(0.0);
/// The radius of the sphere.
@range(0.0, 2.0) @unit("m") var<input> radius: f32 = 0.25;
/// The smoke density added per second at the centre.
@range(0.0, 50.0) @unit("1/s") var<input> density: f32 = 6.0;
/// The temperature added per second at the centre.
@range(0.0, 50.0) @unit("1/s") var<input> temperature: f32 = 6.0;
/// The acceleration of the air at the centre.
@range(-50.0, 50.0) @unit("m/s²") var<input> acceleration: vec3f = vec3f(0.0);
/// How much noise varies the source's strength.
@range(0.0, 1.0) @unit("share") var<input> flicker: f32 = 0.7;
/// The smoke grid. By default, the grid that the stage runs over.
var<input> grid: Grid;

fn main() {
    let away = length((Cell.position - center) * grid.axes * vec3f(grid.resolution > vec3i(1)));
    if away < radius {
        let wander = noise::vector(Cell.position * (2.0 / radius) + vec3f(0.0, -3.0, 1.0) * noise::clock());
        let dose = smoothstep(0.0, 0.6, 1.0 - away / radius) * max(1.0 + 2.0 * flicker * wander.x, 0.0) * Engine.dt;
        Cell.density += density * dose;
        Cell.temperature += temperature * dose;
        Cell.velocity += acceleration * grid.axes * dose;
    }
}
