//! Makes particles emit smoke and heat into a grid. Put it in `particle_update`.

import air;

/// The volume of smoke, at density 1, that each particle emits per second.
@range(0.0, 0.1) @unit("m³/s") var<input> density: f32 = 0.001;
/// The volume of air, at temperature 1, that each particle emits per second.
@range(0.0, 0.1) @unit("m³/s") var<input> temperature: f32 = 0.0;
/// The smoke grid. By default, this emitter's only grid, or else the scene's only grid.
var<input> grid: Grid;

fn main() {
    let dose = Engine.dt / (grid.cell_size * grid.cell_size * grid.cell_size);
    grid.at(to_world(Particle.position)).density += density * dose;
    if given(temperature) {
        grid.at(to_world(Particle.position)).temperature += temperature * dose;
    }
}
