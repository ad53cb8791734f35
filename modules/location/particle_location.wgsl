//! Adds the position of another emitter's particle. New particles are assigned to the source particles in turn. They
//! are spread along the path that each source particle took in this step, so that fast particles leave unbroken trails.
//! The source position is in the world, so this emitter should have no transform unless its `space` is `local`.

/// The emitter whose particles give the positions.
var<input> source: Reader;
/// The fraction of the source particle's velocity that is added.
@range(-1.0, 1.0) @unit("share") var<input> inherit_velocity: f32 = 0.0;
/// Whether to take the source particle's colour.
var<input> inherit_color: bool = false;

/// The id of the source particle.
var<particle> source_id: u32;

fn main() {
    if source.count == 0u {
        return;
    }
    // Each step starts at a different source particle, so that none is skipped when there are few births.
    let first_turn = (Engine.step * 0x9e3779b9u) >> 8u;
    let id = source.id_at((first_turn + Engine.spawn_index) % source.count);
    let velocity = source[id].velocity;
    let place = source[id].position - velocity * min(Engine.dt, source[id].age) * chain_random(0x66726f6du);
    // An emitter reads its own local particles as they are stored.
    let is_local_already = source.is_own && Engine.is_local;
    Particle.position += select(to_local(place), place, is_local_already);
    Particle.source_id = id;
    if given(inherit_velocity) {
        Particle.velocity += select(vector_to_local(velocity), velocity, is_local_already) * inherit_velocity;
    }
    if given(inherit_color) {
        Particle.color = select(Particle.color, source[id].color, inherit_color);
    }
}
