//! Feeds smoke, heat and motion into a ball of cells. In a stage over a grid.

import air;
import noise;

/// The middle of the ball. In a 2D grid, z does not count.
@range(-10.0, 10.0) @unit("m") var<input> center: vec3f = vec3f(0.0);
/// The size of the ball.
@range(0.0, 2.0) @unit("m") var<input> radius: f32 = 0.25;
/// The smoke that is added in its middle.
@range(0.0, 50.0) @unit("1/s") var<input> density: f32 = 6.0;
/// The heat that is added there.
@range(0.0, 50.0) @unit("1/s") var<input> temperature: f32 = 6.0;
/// The push on the air there.
@range(-50.0, 50.0) @unit("m/s²") var<input> acceleration: vec3f = vec3f(0.0);
/// How unevenly it burns.
@range(0.0, 1.0) @unit("share") var<input> flicker: f32 = 0.7;
/// By default the grid that the stage is over.
var<input> grid: Grid;

fn main() {
    let away = length((Cell.position - center) * vec3f(grid.resolution > vec3i(1)));
    if away < radius {
        let wander = noise::vector(Cell.position * (2.0 / radius) + vec3f(0.0, -3.0, 1.0) * Engine.time);
        let dose = smoothstep(0.0, 0.6, 1.0 - away / radius) * max(1.0 + 2.0 * flicker * wander.x, 0.0) * Engine.dt;
        Cell.density += density * dose;
        Cell.temperature += temperature * dose;
        Cell.velocity += acceleration * dose;
    }
}
