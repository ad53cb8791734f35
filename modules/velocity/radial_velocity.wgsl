//! Adds a velocity away from a point. A particle that is exactly at the point gets a random direction.

import geometry;
import sampling;

/// The point to move away from. For particles that a handler spawns, the point is relative to the event's position.
@range(-10.0, 10.0) @unit("m") var<input> center: vec3f = vec3f(0.0);
/// The speed to add. A negative speed moves particles toward the point.
@range(-20.0, 20.0) @unit("m/s") var<input> speed: f32 = 1.0;

@after(sphere_location, box_location, disc_location, cone_location, cylinder_location, torus_location, grid_location, mesh_location,
    "the direction comes from the position")
fn main() {
    Particle.velocity += geometry::direction_or(Particle.position - Engine.spawn_origin - center, sampling::on_sphere()) * speed;
}
