//! The force of the air on a sheet. It presses on the surface where the wind meets it at an angle, which makes a flag
//! flutter and a sail fill. With no wind, it is the drag of still air.

import cloth_grid;
import geometry;
import noise;

/// The emitter itself.
var<input> cloth: Reader;
/// The mean wind velocity.
@range(-20.0, 20.0) @unit("m/s") var<input> velocity: vec3f = vec3f(4.0, 0.0, 0.0);
/// The strength of the gusts, as a fraction of the mean wind speed.
@range(0.0, 3.0) @unit("share") var<input> gusts: f32 = 0.5;
/// How wide a gust is. Gusts travel with the wind.
@range(0.1, 20.0) @unit("m") var<input> gust_size: f32 = 1.0;
/// The drag along the surface, as a fraction of the drag across it.
@range(0.0, 1.0) @unit("share") var<input> friction: f32 = 0.05;

/// Half the density of air, times the drag coefficient of a flat plate.
const PRESSURE = 0.5 * 1.2 * 1.28;

/// From the middle of the link before the cell to the middle of the one after it.
fn extent(root: u32, cell: vec2i, step: vec2i) -> vec3f {
    return 0.5 * (cloth.at(root + cloth_grid::index_at(cell + step)).position - cloth.at(root + cloth_grid::index_at(cell - step)).position);
}

@before(solve_forces, "a force that is added after the forces are solved moves nothing")
fn main() {
    let cell = cloth_grid::own_cell();
    let root = cloth.index_of(Particle.id) - Particle.link_index;
    let area = cross(extent(root, cell, vec2i(1, 0)), extent(root, cell, vec2i(0, 1)));
    let normal = geometry::direction_or(area, vec3f());
    let air = velocity_to_local(Particle.position, noise::gusty(to_world(Particle.position), velocity, gusts, gust_size)) - Particle.velocity;
    let drag = PRESSURE * length(area) * length(air);
    // The divisor keeps the particle from overshooting the wind's velocity in one step.
    let settled = drag / (1.0 + drag * Engine.dt / Particle.mass);
    Particle.force += settled * mix(normal * dot(air, normal), air, friction);
}
