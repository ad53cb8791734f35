// An emitter's transform is stored in its instance's space, and modules read it in the world.

import space;

struct EmitterTransform {
    position: vec3f,
    orientation: vec4f,
    scale: f32,
    velocity: vec3f,
    previous_position: vec3f,
    previous_orientation: vec4f,
}

fn emitter_in_world(own: EmitterTransform) -> EmitterTransform {
    let instance = space_at(state_base + INSTANCE_TRANSFORM);
    let now = composed(instance.now, Transform(own.position, own.scale, own.orientation));
    let before = composed(instance.before, Transform(own.previous_position, own.scale, own.previous_orientation));
    return EmitterTransform(now.position, now.orientation, now.scale, world_velocity(instance, own.position, own.velocity), before.position, before.orientation);
}

// New particles are spread along the instance's motion, as `birth::fraction` spreads them along
// their emitter's.
fn space_at_birth(stretch: vec3f) -> Space {
    let instance = space_at(state_base + INSTANCE_TRANSFORM);
    let total = f32(spawn_total);
    let range = select(vec2f(1.0 / total, 1.0), stretch.xy, stretch.z == total);
    let transform = transform_between(instance.now, instance.before, 1.0 - mix(range.x, range.y, f32(spawn_index) / max(total - 1.0, 1.0)));
    return still_space(transform);
}

// A new particle takes none of its instance's velocity, unless a module adds that.
fn still_space(transform: Transform) -> Space {
    return Space(transform, transform, 0.0);
}
