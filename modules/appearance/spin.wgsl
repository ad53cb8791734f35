//! Rotates a sprite in screen space.

/// The angular speed, anticlockwise. Try `"360.0 * (particle_random(0) - 0.5)"`.
@range(-720.0, 720.0) @unit("degrees/s") var<input> rate: f32 = 90.0;
/// Whether each particle starts at a random angle.
var<input> random_start: bool = false;

fn main() {
    if random_start && Particle.age < 1.5 * Engine.dt {
        Particle.rotation += radians(360.0) * random();
    }
    Particle.rotation += radians(rate) * Engine.dt;
}
