//! Pulls each particle back toward its initial position with a spring, which makes grass and hair stand up.

/// The spring's natural frequency.
@range(0.0, 10.0) @unit("1/s") var<input> frequency: f32 = 1.5;

/// The particle's initial position in xyz. w is 1 once the position has been recorded.
var<particle> shape_home: vec4f;

@before(solve_forces, "a force that is added after the forces are solved moves nothing")
fn main() {
    if Particle.shape_home.w == 0.0 {
        Particle.shape_home = vec4f(Particle.previous_position, 1.0);
    }
    // Limits the stiffness, because a spring that is too stiff for the time step would be unstable.
    let rate = min(radians(360.0) * abs(frequency), 1.0 / Engine.dt);
    Particle.force += Particle.mass * rate * rate * (Particle.shape_home.xyz - Particle.position);
}
