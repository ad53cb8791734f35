//! Steers a tentacle toward a point. The tip is pulled hardest, and the rest follows.

/// The point to reach for.
@range(-10.0, 10.0) @unit("m") @point var<input> goal: vec3f = vec3f(0.0, 1.0, 0.0);
/// The tip's acceleration while it is far from the goal.
@range(0.0, 200.0) @unit("m/s²") var<input> strength: f32 = 40.0;
/// Higher values concentrate the pull nearer the tip.
@range(0.0, 16.0) @unit("exponent") var<input> focus: f32 = 4.0;
/// Within this distance the pull eases off, so that the tip settles instead of circling.
@range(0.01, 2.0) @unit("m") var<input> ease: f32 = 0.3;

@before(solve_forces, "a force that is added after the forces are solved moves nothing")
fn main() {
    let share = pow(max(Particle.link_order, 1e-6), focus);
    let toward = goal - Particle.position;
    let stiffness = strength / max(length(toward), max(ease, 1e-3));
    let damping = min(sqrt(abs(stiffness)), 0.5 / Engine.dt);
    Particle.force += Particle.mass * share * (toward * stiffness - Particle.velocity * damping);
}
