//! Liquid, part 2 of 2: pushes compressed particles apart. Put it in the stage after `liquid_density`, followed by
//! `sdf_collision` and `accurate_velocity`.

import droplets;
import geometry;

/// The maximum speed at which pressure can push a particle. This calms a liquid that is spawned too dense.
@range(0.0, 20.0) @unit("m/s") var<input> limit: f32 = 2.0;
/// The liquid's particles, which are those of this emitter.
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
