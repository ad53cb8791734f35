//! Scales the particle's initial size by a curve over its lifetime.

import appearance;

/// The size factor, usually a curve. If not given, the particle shrinks to zero.
@range(0.0, 4.0) @unit("factor") var<input> scale: f32 = 1.0;

fn main() {
    appearance::scale(select(1.0 - Particle.normalized_age, scale, given(scale)));
}
