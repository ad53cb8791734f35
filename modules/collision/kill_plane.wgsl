//! Kills the particles behind a plane; by default, those below the ground.

/// A point on the plane.
@range(-10.0, 10.0) @unit("m") @point var<input> center: vec3f = vec3f(0.0);
/// The plane's normal. It points to the side where particles survive.
@range(-1.0, 1.0) @unit("direction") @direction var<input> normal: vec3f = vec3f(0.0, 1.0, 0.0);

@after(solve_forces, "it has to see where the particle has moved to")
fn main() {
    Particle.alive &= dot(Particle.position - center, normal) >= 0.0;
}
