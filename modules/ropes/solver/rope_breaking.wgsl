//! Breaks the links of `rope_solver` and `rod_solver`.

import rope_state;

/// Raised by the particle whose link to its parent has just broken.
var<event> snap;

var<private> has_broken: bool;

/// The link with the most tension, as of the latest call of `is_steady`.
var<private> worst: u32;
var<private> most: f32;

/// Whether the highest tension has hardly changed since the last call. A solve that stops before that leaves a little
/// stretch, and taking it back in the next substep needs more than the real load.
fn is_steady(limit: f32) -> bool {
    let before = most;
    most = 0.0;
    for (var i = 1u; i < Chain.count; i++) {
        if Chain[i].link_tension > most {
            worst = i;
            most = Chain[i].link_tension;
        }
    }
    return abs(most - before) <= 0.02 * most + 1e-4 * limit || limit <= 0.0;
}

/// Breaks the link with the most tension, if that is above `limit`. Only one link breaks in a substep, because that
/// takes the load off the others. Returns true if the solve must run again, so that the load moves on unhindered.
fn break_one(limit: f32) -> bool {
    if has_broken || limit <= 0.0 || most <= limit {
        return false;
    }
    Chain[worst].link_broken = true;
    emit(snap, worst);
    has_broken = true;
    rope_state::rounds = 0u;
    return true;
}

/// Ends a Newton iteration of a chain that can break. Returns true if the solve is finished.
fn end_round(is_settled: bool, limit: f32) -> bool {
    if !rope_state::is_last_round(is_steady(limit) && is_settled) {
        return false;
    }
    return !break_one(limit);
}
