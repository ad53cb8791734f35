//! The liquid, 2 of 2: moves crowded particles apart. In the stage after `liquid_density`, followed by `sdf_collision` and
//! `accurate_velocity`.

import droplets;
import geometry;

/// The fastest that crowding can push a particle, which calms a liquid that is born too dense.
@range(0.0, 20.0) @unit("m/s") var<input> limit: f32 = 2.0;
/// The liquid, which is this emitter.
var<input> others: Reader;

@after(liquid_density, "it needs the pressures")
@before(sdf_collision, accurate_velocity, "it moves the particle")
fn main() {
    let spacing = Particle.spacing;
    var push = vec3f();
    var near = others.near(Particle.position, droplets::REACH * spacing);
    while others.next(&near) {
        push -= droplets::weight_slope((near.position - Particle.position) / spacing) * (Particle.pressure + others[near.id].pressure);
    }
    Particle.position += geometry::limited(push * spacing + Particle.nudge, limit * Engine.dt);
}
