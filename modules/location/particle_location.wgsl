//! Adds the position of another emitter's particle. The newborn go to those particles in turn, and are spread along the
//! path that each took in this step, so that fast ones leave unbroken trails. That position is in the world, so this
//! emitter should have no transform.

/// The emitter to start from.
var<input> source: Reader;
/// How much of that particle's velocity is added.
@range(-1.0, 1.0) @unit("share") var<input> inherit_velocity: f32 = 0.0;
/// Whether to take that particle's colour.
var<input> inherit_color: bool = false;

/// The id of the particle that it started from.
var<particle> source_id: u32;

fn main() {
    if source.count == 0u {
        return;
    }
    // Each step starts somewhere else, so that none is left out when births are few.
    let first_turn = (Engine.step * 0x9e3779b9u) >> 8u;
    let id = source.id_at((first_turn + Engine.spawn_index) % source.count);
    let velocity = source[id].velocity;
    Particle.position += source[id].position - velocity * min(Engine.dt, source[id].age) * chain_random(0x66726f6du);
    Particle.source_id = id;
    if given(inherit_velocity) {
        Particle.velocity += velocity * inherit_velocity;
    }
    if given(inherit_color) {
        Particle.color = select(Particle.color, source[id].color, inherit_color);
    }
}
