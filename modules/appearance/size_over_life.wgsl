//! Scales the size that the particle was born with, by a curve over its life.

import appearance;

/// Usually a curve. If it is not given, the particle shrinks to nothing.
@range(0.0, 4.0) @unit("factor") var<input> scale: f32 = 1.0;

fn main() {
    appearance::scale(select(1.0 - Particle.normalized_age, scale, given(scale)));
}
