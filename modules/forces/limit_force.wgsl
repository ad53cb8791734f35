//! Limits the sum of the forces added so far.

import geometry;

/// The largest force.
@range(0.0, 100.0) @unit("N") var<input> limit: f32 = 10.0;

@before(solve_forces, "a force that is added after the forces are solved moves nothing")
fn main() {
    Particle.force = geometry::limited(Particle.force, limit);
}
