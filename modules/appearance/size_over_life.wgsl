//! Scales the size that the particle was born with, by a curve over its life.

/// Usually a curve. If it is not given, the particle shrinks to nothing.
@range(0.0, 4.0) var<input> scale: f32 = 1.0;

/// Negative until the first update has taken it.
var<particle> birth_size: f32 = -1.0;

fn main() {
    if Particle.birth_size < 0.0 {
        Particle.birth_size = Particle.size;
    }
    Particle.size = Particle.birth_size * select(1.0 - Particle.normalized_age, scale, given(scale));
}
