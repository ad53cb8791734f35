//! Ties each particle to the nearest one of another rope or emitter, as the knots of a net or a web, or as a grip. The
//! other emitter needs `tie_pull`. Put this in a stage before the solver's.

import ties;

/// The emitter to look in. In its own emitter, a chain ties itself only to chains that were born before it.
var<input> others: Reader;
/// The furthest that the other particle may be.
@range(0.0, 0.5) @unit("m") var<input> distance: f32 = 0.01;
/// Which particles are tied, and when. A tie lets go when this becomes false.
var<input> when: bool = true;
/// If false, a particle looks only when `when` becomes true. If true, it sticks to whatever comes near later, too.
var<input> sticky: bool = false;

struct Knot {
    has_looked: bool,
    is_tied: bool,
    id: u32,
}

var<particle> tie_knot: Knot;

fn look() -> Knot {
    // A later emitter has no particles yet during the step in which both are born.
    let has_seen_all = others.is_own || others.is_ahead || Particle.age > 1.001 * f32(Engine.substeps) * Engine.dt;
    var knot = Knot(has_seen_all, false, 0u);
    var least = distance;
    // The search is over predicted positions, which a force has already moved apart.
    var near = others.near(Particle.position, distance + 2.0 * length(Particle.position - Particle.previous_position));
    while others.next(&near) {
        let apart = select(distance(near.position, Particle.position), distance(others[near.id].previous_position, Particle.previous_position), others.is_own);
        if apart <= least && !(others.is_own && near.id / Chain.count >= Particle.ribbon_id) {
            knot = Knot(true, true, near.id);
            least = apart;
        }
    }
    return knot;
}

@after(solve_forces, pin_ends, pin_to, "it needs the positions that the forces predict")
@before(rope_solver, rod_solver, rope_two_sided, "the solver has to know of the tie, or it pulls it open")
fn main() {
    var knot = Particle.tie_knot;
    if !when {
        knot = Knot();
    } else if !knot.has_looked || (sticky && !knot.is_tied) {
        knot = look();
    }
    knot.is_tied &= others.has(knot.id);
    if knot.is_tied {
        let offer = others[knot.id].tie_pull;
        ties::pull(ties::Held(ties::Address(knot.id, offer.key), others[knot.id].position, others[knot.id].velocity, offer.mass, others.is_own, others.is_ahead));
    }
    Particle.tie_knot = knot;
}
