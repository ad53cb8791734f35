// The space that `Particle.position` is in. The generated `HAS_SPACE` is false if that is the world.

import transforms;

// A transform to the world, now and one pass earlier, and the passes per second.
struct Space {
    now: Transform,
    before: Transform,
    rate: f32,
}

var<private> space: Space;

// The transforms at the end and the start of a step lie one after the other in `state`.
fn space_at(at: u32) -> Space {
    return Space(load_transform(at), load_transform(at + TRANSFORM_WORDS), frame.step_rate);
}

// The part of a step's motion that falls in this substep.
fn space_in_substep(whole: Space) -> Space {
    let left = vec2f(vec2u(params.substeps - substep) - vec2u(1u, 0u)) / f32(params.substeps);
    return Space(transform_between(whole.now, whole.before, left.x), transform_between(whole.now, whole.before, left.y), pass_rate());
}

// The velocity in the world of a point that is at rest in a space.
fn carried_velocity(moving: Space, place: vec3f) -> vec3f {
    return (transform_point(moving.now, place) - transform_point(moving.before, place)) * moving.rate;
}

fn world_velocity(moving: Space, place: vec3f, velocity: vec3f) -> vec3f {
    return transform_vector(moving.now, velocity) + carried_velocity(moving, place);
}

fn pl_fn_to_world(point: vec3f) -> vec3f {
    return select(point, transform_point(space.now, point), HAS_SPACE);
}

fn pl_fn_to_local(point: vec3f) -> vec3f {
    return select(point, untransform_point(space.now, point), HAS_SPACE);
}

fn pl_fn_vector_to_world(vector: vec3f) -> vec3f {
    return select(vector, transform_vector(space.now, vector), HAS_SPACE);
}

fn pl_fn_vector_to_local(vector: vec3f) -> vec3f {
    return select(vector, untransform_vector(space.now, vector), HAS_SPACE);
}

fn pl_fn_velocity_to_world(place: vec3f, velocity: vec3f) -> vec3f {
    return select(velocity, world_velocity(space, place, velocity), HAS_SPACE);
}

fn pl_fn_velocity_to_local(place: vec3f, velocity: vec3f) -> vec3f {
    return select(velocity, untransform_vector(space.now, velocity - carried_velocity(space, place)), HAS_SPACE);
}

fn pl_fn_orientation_to_local(orientation: vec4f) -> vec4f {
    return select(orientation, rotation_product(inverse_rotation(space.now.orientation), orientation), HAS_SPACE);
}

fn pl_fn_space_scale() -> f32 {
    return select(1.0, max(abs(space.now.scale), 1e-6), HAS_SPACE);
}
