//! Lets several modules scale one particle's colour or size. The first such module in a pass starts from the particle's
//! initial value.

/// The initial colour and size. Both are negative until the first update records them.
var<particle> birth_color: vec4f = vec4f(-1.0);
var<particle> birth_size: f32 = -1.0;

@transient var<particle> is_tinted: bool;
@transient var<particle> is_scaled: bool;

/// Multiplies the colour for this step.
fn tint(factor: vec4f) {
    if Particle.birth_color.a < 0.0 {
        Particle.birth_color = Particle.color;
    }
    Particle.color = select(Particle.birth_color, Particle.color, Particle.is_tinted) * factor;
    Particle.is_tinted = true;
}

/// Multiplies the size for this step.
fn scale(factor: f32) {
    if Particle.birth_size < 0.0 {
        Particle.birth_size = Particle.size;
    }
    Particle.size = select(Particle.birth_size, Particle.size, Particle.is_scaled) * factor;
    Particle.is_scaled = true;
}

/// Where the particle's speed lies between two speeds, from 0 to 1.
fn speed_share(slow: f32, fast: f32) -> f32 {
    return saturate((length(Particle.velocity) - slow) / max(fast - slow, 1e-9));
}
