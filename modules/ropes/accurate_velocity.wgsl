//! Sets the velocity from the particle's actual displacement, after constraints and collisions.

@after(solve_forces, pin_ends, rope_one_sided, rope_two_sided, rope_follow, rope_solver, rope_collision, sdf_collision,
       "the velocity must come from the final position, or it keeps the motion that was taken away")
fn main() {
    Particle.velocity = (Particle.position - Particle.previous_position) / Engine.dt;
}
