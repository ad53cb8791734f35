//! A position-based dynamics solver: each particle moves by the mean of the corrections for its two links.
//! The module does not change the velocity; adding `accurate_velocity` after it gives Verlet integration.
//!
//! This solver needs many iterations, and still stretches under load. `rope_solver` has neither problem.

import symmetric;

/// The length of the whole chain.
@range(0.0, 10.0) @unit("m") var<input> length: f32 = 1.0;

/// The mass that `rope_collision` adds, along the directions in which other ropes touch the particle.
var<particle> contact_mass: symmetric::Matrix;

/// How far a unit push along `direction` moves a particle.
fn response(direction: vec3f, mass: f32, in_contact: symmetric::Matrix) -> vec3f {
    return symmetric::inverse(symmetric::identity(mass) + symmetric::unpack(in_contact)) * direction;
}

/// This particle's part of the correction that restores a link's length. The lighter end moves more.
fn correction(other: vec3f, other_is_pinned: bool, other_mass: f32, other_contact: symmetric::Matrix) -> vec3f {
    let toward = other - Particle.position;
    let direction = toward / max(length(toward), 1e-12);
    let error = length(toward) - length / f32(max(Chain.count - 1u, 1u));
    let own = response(direction, Particle.mass, Particle.contact_mass);
    let theirs = response(direction, other_mass, other_contact) * f32(!other_is_pinned);
    return own * (error / max(dot(direction, own + theirs), 1e-20));
}

/// The rest length of one link. The `link_stretch` overlay reads it from the root.
@transient var<particle> rest_length: f32;

@after(solve_forces, "constraints correct the positions that the forces predict")
fn main() {
    var sum = vec3f();
    if Parent.exists {
        sum += correction(Parent.position, Parent.pinned, Parent.mass, Parent.contact_mass);
    }
    if Child.exists {
        sum += correction(Child.position, Child.pinned, Child.mass, Child.contact_mass);
    }
    // All particles move at the same time, so applying the full sum would overshoot and be unstable.
    if !Particle.pinned {
        Particle.position += sum / 2.0;
    }
    Particle.rest_length = length / f32(max(Chain.count - 1u, 1u));
}
