//! Pins particles to a particle of another emitter, which feels no pull. They come free when it dies. For a pull in
//! both directions, use `tie`.

import pins;

/// The emitter that has the particle.
var<input> others: Reader;
/// The particle's id. If not given, each chain takes the particle that was born in the same order.
@range(0.0, 100.0) @unit("index") var<input> id: u32 = 0u;
/// Which particles are held, and when. If not given, each chain's root is.
var<input> when: bool = true;

@after(solve_forces, "a pin is a constraint, and has to undo what the forces did")
@before(rope_one_sided, rope_two_sided, rope_follow, rope_solver, rod_solver, cloth_solver, "the solver has to know what is held")
fn main() {
    let other = select(Particle.ribbon_id, id, given(id));
    if select(Particle.link_index == 0u, when, given(when)) && others.has(other) {
        let still_to_move = f32(!others.is_ahead) * f32(Engine.substeps) * Engine.dt;
        let place = others[other].position + others[other].velocity * still_to_move;
        pins::hold(select(to_local(place), place, others.is_own));
    } else {
        pins::let_go();
    }
}
