//! Adds the emitter's own velocity, for an emitter whose `position` moves.

import birth;
import geometry;
import quaternion;

/// The fraction of the emitter's velocity to add.
@range(-1.0, 2.0) @unit("share") var<input> amount: f32 = 1.0;
/// The maximum speed to add.
@range(0.0, 1000.0) @unit("m/s") var<input> limit: f32 = 1000.0;

fn main() {
    // New particles are still in the emitter's local space.
    let local = quaternion::rotate(quaternion::inverse(birth::orientation()), Emitter.velocity * amount);
    Particle.velocity += geometry::limited(local, limit) / select(Emitter.scale, 1.0, Emitter.scale == 0.0);
}
