//! Drags particles along with a grid's air. Outside the grid, the air does not move. Put it in `particle_update`.

import air;

/// How quickly a particle matches the air's velocity, whatever its mass.
@range(0.0, 100.0) @unit("1/s") var<input> drag: f32 = 20.0;
/// The smoke grid. By default, this emitter's only grid, or else the scene's only grid.
var<input> grid: Grid;

@before(solve_forces, "a force that is added after the forces are solved moves nothing")
fn main() {
    // Each component is stored half a cell lower along its own axis.
    let p = to_world(Particle.position);
    let half = grid.axes * (0.5 * grid.cell_size);
    let wind = grid.axes * vec3f(grid.at(p + half[0]).velocity.x, grid.at(p + half[1]).velocity.y, grid.at(p + half[2]).velocity.z);
    let place = (p - grid.corner) * grid.axes / grid.cell_size;
    let is_inside = all(((place >= vec3f()) & (place <= vec3f(grid.resolution))) | (grid.resolution == vec3i(1)));
    let air_velocity = velocity_to_local(Particle.position, wind * f32(is_inside));
    Particle.force += Particle.mass * (air_velocity - Particle.velocity) * drag / (1.0 + drag * Engine.dt);
}
