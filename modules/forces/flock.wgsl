//! Flocking: each particle avoids close neighbours, matches their velocity, and moves toward their centre.
//! Set the emitter's `cell_size` to about `radius`, and add `limit_speed`.

import geometry;

/// The particles to flock with.
var<input> others: Reader;
/// How far a particle sees its neighbours.
@range(0.0, 5.0) @unit("m") var<input> radius: f32 = 0.5;
/// Neighbours closer than this push the particle away.
@range(0.0, 2.0) @unit("m") var<input> spacing: f32 = 0.2;
/// The acceleration away from a neighbour at zero distance.
@range(0.0, 100.0) @unit("m/s²") var<input> separation: f32 = 10.0;
/// How quickly a particle matches its neighbours' mean velocity.
@range(0.0, 20.0) @unit("1/s") var<input> alignment: f32 = 2.0;
/// The acceleration toward the neighbours' centre, per metre of distance.
@range(0.0, 50.0) @unit("1/s²") var<input> cohesion: f32 = 2.0;

@before(solve_forces, "a force that is added after the forces are solved moves nothing")
fn main() {
    var count = 0.0;
    var offsets = vec3f();
    var velocities = vec3f();
    var push = vec3f();
    var near = others.near(Particle.position, radius);
    while others.next(&near) {
        if !others.is_own || near.id != Particle.id {
            let toward = near.position - Particle.position;
            count += 1.0;
            offsets += toward;
            velocities += others[near.id].velocity - Particle.velocity;
            push -= geometry::direction_or(toward, vec3f()) * geometry::falloff(length(toward), spacing);
        }
    }
    let steering = (cohesion * offsets + min(alignment, 1.0 / Engine.dt) * velocities) / max(count, 1.0);
    Particle.force += Particle.mass * (steering + separation * push);
}
