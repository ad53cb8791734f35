//! Position-based dynamics: each particle moves by the mean of what its parent's link and its child's link ask for.
//! Velocity is not touched here; `accurate_velocity` afterwards makes this Verlet integration.
//!
//! It needs many iterations, and still stretches under load. `rope_solver` does not.

import symmetric;

/// Of the whole chain.
@range(0.0, 10.0) @unit("m") var<input> length: f32 = 1.0;

/// What `rope_collision` adds to the mass, along the directions in which other ropes touch the particle.
var<particle> contact_mass: symmetric::Matrix;

/// How far a unit push along `direction` moves a particle.
fn response(direction: vec3f, mass: f32, in_contact: symmetric::Matrix) -> vec3f {
    return symmetric::inverse(symmetric::identity(mass) + symmetric::unpack(in_contact)) * direction;
}

/// This particle's share of the move that would give a link its length. The lighter end moves more.
fn correction(other: vec3f, other_is_pinned: bool, other_mass: f32, other_contact: symmetric::Matrix) -> vec3f {
    let toward = other - Particle.position;
    let direction = toward / max(length(toward), 1e-12);
    let error = length(toward) - length / f32(max(Chain.count - 1u, 1u));
    let own = response(direction, Particle.mass, Particle.contact_mass);
    let theirs = response(direction, other_mass, other_contact) * f32(!other_is_pinned);
    return own * (error / max(dot(direction, own + theirs), 1e-20));
}

/// For the overlay of stretch, at the root: how long a link should be.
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
    // All particles move at once, so the whole sum would overshoot and blow up.
    if !Particle.pinned {
        Particle.position += sum / 2.0;
    }
    Particle.rest_length = length / f32(max(Chain.count - 1u, 1u));
}
