//! Soft constraints that a rope's solver respects. A spring that is solved implicitly is the same as extra mass and a
//! push, and the solvers add `contact_mass` to the particle's own.

import symmetric;

var<particle> contact_mass: symmetric::Matrix;
/// The substep in which `contact_mass` was last reset. This lets several modules accumulate their constraints.
var<particle> contact_pass: u32;

/// Adds `mass` to the particle for this substep, and returns the sum of all that has been added.
fn add(mass: mat3x3f) -> mat3x3f {
    let this_pass = Engine.step * Engine.substeps + Engine.substep;
    let total = symmetric::unpack(Particle.contact_mass) * f32(Particle.contact_pass == this_pass) + mass;
    Particle.contact_mass = symmetric::pack(total);
    Particle.contact_pass = this_pass;
    return total;
}

/// Adds a spring, whose `stiffness` and present `push` are both multiplied by dt², and moves the particle by it.
fn add_spring(stiffness: mat3x3f, push: vec3f) {
    let mass = symmetric::identity(Particle.mass) + add(stiffness);
    if !Particle.pinned {
        Particle.position += symmetric::inverse(mass) * push;
    }
}
