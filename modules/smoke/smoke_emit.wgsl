//! Lets particles give off smoke and heat into a grid. In `particle_update`.

import air;

/// The volume of smoke, of density 1, that each gives off.
@range(0.0, 0.1) @unit("m³/s") var<input> density: f32 = 0.001;
/// The same for heat.
@range(0.0, 0.1) @unit("m³/s") var<input> temperature: f32 = 0.0;
/// By default the only grid of this emitter, or else of the scene.
var<input> grid: Grid;

fn main() {
    let dose = Engine.dt / (grid.cell_size * grid.cell_size * grid.cell_size);
    grid.at(Particle.position).density += density * dose;
    if given(temperature) {
        grid.at(Particle.position).temperature += temperature * dose;
    }
}
