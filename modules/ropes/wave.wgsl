//! Sends waves along a tentacle, by pushing each particle perpendicular to the chain.

import sampling;

/// The sideways acceleration at a crest.
@range(0.0, 200.0) @unit("m/s²") var<input> strength: f32 = 20.0;
/// The number of waves per second.
@range(0.0, 5.0) @unit("1/s") var<input> frequency: f32 = 0.7;
/// The number of waves along the chain.
@range(0.0, 8.0) @unit("count") var<input> waves: f32 = 1.5;
/// How much the phase differs between chains: 0 is in phase, and 1 is fully random.
@range(0.0, 1.0) @unit("share") var<input> variety: f32 = 1.0;

@before(solve_forces, "a force that is added after the forces are solved moves nothing")
fn main() {
    let ahead = select(Particle.position, Child.position, Child.exists);
    let along = ahead - select(Particle.position, Parent.position, Parent.exists);
    let cycles = waves * Particle.link_order - frequency * Engine.wrapped_time + variety * chain_random(0x77617665u);
    // The direction varies on all three axes, so it always has a component perpendicular to the chain.
    let swing = sin(sampling::TAU * (cycles * vec3f(1.0, 0.83, 1.0) + vec3f(0.0, 0.6, 0.25)));
    let across = swing - along * dot(swing, along) / max(dot(along, along), 1e-20);
    Particle.force += Particle.mass * strength * across;
}
