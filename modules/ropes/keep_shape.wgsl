//! Springs each particle back toward where it was born, which makes grass and hair stand up.

/// How often it would swing in a second.
@range(0.0, 10.0) @unit("1/s") var<input> frequency: f32 = 1.5;

/// Where it was born. The last number is 1 once that is known.
var<particle> shape_home: vec4f;

@before(solve_forces, "a force that is added after the forces are solved moves nothing")
fn main() {
    if Particle.shape_home.w == 0.0 {
        Particle.shape_home = vec4f(Particle.previous_position, 1.0);
    }
    // A spring that is stiffer than one step can follow would blow up.
    let rate = min(radians(360.0) * abs(frequency), 1.0 / Engine.dt);
    Particle.force += Particle.mass * rate * rate * (Particle.shape_home.xyz - Particle.position);
}
