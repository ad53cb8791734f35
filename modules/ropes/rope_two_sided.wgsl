//! Position-based dynamics: each particle moves by the mean of what its parent's link and its child's link ask for.
//! Velocity is not touched here; `accurate_velocity` afterwards makes this Verlet integration.
//!
//! It needs many iterations, and still stretches under load. `rope_solver` does not.

/// Of the whole chain.
@range(0.0, 10.0) @unit("m") var<input> length: f32 = 1.0;

/// This particle's share of the move that would give a link its length. The lighter end moves more.
fn correction(other: vec3f, other_mass: f32, other_is_pinned: bool) -> vec3f {
    let toward = other - Particle.position;
    let error = length(toward) - length / f32(max(Chain.count - 1u, 1u));
    let share = select(other_mass / (other_mass + Particle.mass), 1.0, other_is_pinned);
    return toward * (share * error / max(length(toward), 1e-12));
}

@after(solve_forces, "constraints correct the positions that the forces predict")
fn main() {
    var sum = vec3f();
    if Parent.exists {
        sum += correction(Parent.position, Parent.mass, Parent.pinned);
    }
    if Child.exists {
        sum += correction(Child.position, Child.mass, Child.pinned);
    }
    // All particles move at once, so the whole sum would overshoot and blow up.
    if !Particle.pinned {
        Particle.position += sum / 2.0;
    }
}
