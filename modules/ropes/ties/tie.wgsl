//! Ties a particle to one of another rope or emitter, and each pulls the other. The other emitter needs `tie_pull`. Put
//! this in a stage before the solver's. A particle has one tie at a time, which lets go when the other particle dies.

import ties;

/// The emitter that has the other particle.
var<input> others: Reader;
/// The other particle's id. If not given, each chain takes the particle that was born in the same order.
@range(0.0, 100.0) @unit("index") var<input> id: u32 = 0u;
/// Which particles are tied, and when. If not given, each chain's last particle is.
var<input> when: bool = true;

@after(solve_forces, pin_ends, pin_to, "it needs the positions that the forces predict")
@before(rope_solver, rod_solver, rope_two_sided, "the solver has to know of the tie, or it pulls it open")
fn main() {
    let other = select(Particle.ribbon_id, id, given(id));
    let is_itself = others.is_own && other == Particle.id;
    if select(Particle.link_order == 1.0, when, given(when)) && others.has(other) && !is_itself {
        let offer = others[other].tie_pull;
        ties::pull(ties::Held(ties::Address(other, offer.key), others[other].position, others[other].velocity, offer.mass, others.is_own, others.is_ahead));
    }
}
