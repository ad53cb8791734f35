//! Where along its emitter's motion in this step a particle is born. For `particle_spawn`.

import quaternion;

/// From 0 at the start of the step to 1 at its end.
fn fraction() -> f32 {
    let total = f32(Engine.spawn_total);
    let range = select(vec2f(1.0 / total, 1.0), Emitter.spawn_stretch.xy, Emitter.spawn_stretch.z == total);
    return mix(range.x, range.y, f32(Engine.spawn_index) / max(total - 1.0, 1.0));
}

/// The emitter's orientation at that moment.
fn orientation() -> vec4f {
    return quaternion::slerp(Emitter.previous_orientation, Emitter.orientation, fraction());
}
