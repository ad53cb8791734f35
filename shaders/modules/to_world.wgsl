//! Transforms new particles from emitter space to world space, and spreads them along the path that
//! the emitter moved in this step.

import quaternion;

/// The generated code also turns `orientation` by this, and each attribute that is a `@direction`.
var<private> turn: vec4f;

fn main() {
    let total = f32(Engine.spawn_total);
    let range = select(vec2f(1.0 / total, 1.0), Emitter.spawn_stretch.xy, Emitter.spawn_stretch.z == total);
    let fraction = mix(range.x, range.y, f32(Engine.spawn_index) / max(total - 1.0, 1.0));
    turn = quaternion::slerp(Emitter.previous_orientation, Emitter.orientation, fraction);
    let origin = Emitter.position + (Emitter.previous_position - Emitter.position) * (1.0 - fraction);
    Particle.position = origin + quaternion::rotate(turn, Particle.position * Emitter.scale);
    Particle.velocity = quaternion::rotate(turn, Particle.velocity * Emitter.scale);
}
