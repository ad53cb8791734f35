//! Sets the velocity from the particle's actual displacement, after constraints and collisions.

/// The motion that was too small to show in `position`. `rope_solver` and `rod_solver` write it.
@transient(substep) var<particle> rope_lost_motion: vec3f;

@after(solve_forces, pin_ends, rope_one_sided, rope_two_sided, rope_follow, rope_solver, rod_solver, cloth_solver,
       rope_collision, sdf_collision, "the velocity must come from the final position, or it keeps the motion that was taken away")
fn main() {
    Particle.velocity = (Particle.position - Particle.previous_position + Particle.rope_lost_motion) / Engine.dt;
}
