//! The colliders as a particle sees them. Unlike `scene_surface` and its kin, these functions work in the space of
//! `Particle.position`, so they suit an emitter with `space = "local"` too.

/// The normal of the nearest collider in `xyz`, and the signed distance to it in `w`.
fn surface_at(place: vec3f) -> vec4f {
    let surface = scene_surface(to_world(place));
    return vec4f(vector_to_local(surface.xyz) * space_scale(), surface.w / space_scale());
}

/// The signed distance to the nearest collider, negative inside it.
fn distance_to(place: vec3f) -> f32 {
    return scene_distance(to_world(place)) / space_scale();
}

/// The velocity of the nearest collider. To the particles of a moving emitter, a still collider moves.
fn velocity_at(place: vec3f) -> vec3f {
    return velocity_to_local(place, scene_velocity(to_world(place)));
}
