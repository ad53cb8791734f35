//! Adds the emitter's own velocity, for an emitter whose `position` moves.

import geometry;
import quaternion;

/// How much of it.
@range(-1.0, 2.0) @unit("share") var<input> amount: f32 = 1.0;
/// The most that is added.
@range(0.0, 1000.0) @unit("m/s") var<input> limit: f32 = 1000.0;

fn main() {
    // The newborn are still in the emitter's space.
    let local = quaternion::rotate(quaternion::inverse(Emitter.orientation), Emitter.velocity * amount);
    Particle.velocity += geometry::limited(local, limit) / select(Emitter.scale, 1.0, Emitter.scale == 0.0);
}
