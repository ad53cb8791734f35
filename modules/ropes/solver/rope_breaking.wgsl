//! Breaks the links of `rope_solver` and `rod_solver`.

import rope_state;

/// Raised by the particle whose link to its parent has just broken.
var<event> snap;

var<private> has_broken: bool;

/// Breaks the link with the most tension, if that is above `limit`. Only one link breaks in a substep, because that
/// takes the load off the others. Returns true if the solve must run again, so that the load moves on unhindered.
fn break_one(limit: f32) -> bool {
    var worst = 0u;
    var most = limit;
    for (var i = 1u; i < Chain.count && limit > 0.0 && !has_broken; i++) {
        if Chain[i].link_tension > most {
            worst = i;
            most = Chain[i].link_tension;
        }
    }
    if worst > 0u {
        Chain[worst].link_broken = true;
        emit(snap, worst);
        has_broken = true;
        rope_state::rounds = 0u;
    }
    return worst > 0u;
}
