//! Transforms new particles from emitter space to world space, and spreads them along the path that
//! the emitter moved in this step.

import birth;
import quaternion;

/// The generated code also turns `orientation` by this, and each attribute that is a `@direction`.
var<private> turn: vec4f;

fn main() {
    turn = birth::orientation();
    let origin = Emitter.position + (Emitter.previous_position - Emitter.position) * (1.0 - birth::fraction());
    Particle.position = origin + quaternion::rotate(turn, Particle.position * Emitter.scale);
    Particle.velocity = quaternion::rotate(turn, Particle.velocity * Emitter.scale);
}
