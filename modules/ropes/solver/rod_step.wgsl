//! The time integration of `rod_solver`.
//!
//! Backward Euler is stable, but a vibrating rod loses a fifth of its amplitude in a period. BDF2 loses almost none,
//! but can gain energy. While the rod moves smoothly and touches nothing, the solver blends the two. With δ as the
//! displacement that the links' force f adds to a particle's prediction, and β = 1 − γ:
//!
//!     δₙ₊₁ = 2γ δₙ − γ² δₙ₋₁ + (β dt)² f / m
//!
//! γ = 0 is backward Euler, and γ = 1/3 is BDF2. A rod at rest has the same shape for any γ.

import rod_links;
import rope_state;
import rod_shape;

/// γ for a blend of 0.8 toward BDF2.
const GAMMA = 0.4 / 1.4;
/// If δ changes by more than this fraction of a link in one substep, the motion is not smooth.
const SMOOTH = 0.01;

/// δ in the last two substeps.
var<particle> rod_last_correction: vec3f;
var<particle> rod_earlier_correction: vec3f;
/// On the root: the number of smooth substeps in a row, up to 2.
var<particle> rod_smooth_substeps: u32;

var<private> gamma: f32;

fn history(i: u32) -> vec3f {
    return gamma * (2.0 * Chain[i].rod_last_correction - gamma * Chain[i].rod_earlier_correction) * f32(!Chain[i].pinned);
}

/// The blend doubles a sudden load for one substep, so a rod that can break does without it.
fn predict(can_break: bool) {
    gamma = select(0.0, GAMMA, Chain[0].rod_smooth_substeps == 2u && !can_break);
    let step = (1.0 - gamma) * Engine.dt;
    rod_links::step_squared = step * step;
    for (var i = 0u; i < Chain.count; i++) {
        let predicted = rope_state::predict(i) + history(i);
        Chain[i].rope_predicted = predicted;
        Chain[i].rope_moved = predicted;
        rope_state::set_free(i);
    }
}

fn commit() {
    var is_sound = true;
    var is_smooth = rod_links::is_in_shape && rope_state::rounds <= 2u && !rope_state::is_mending;
    for (var i = 0u; i < Chain.count; i++) {
        let found = Chain[i].rope_moved - Chain[i].rope_predicted + history(i);
        let is_sane = rope_state::is_sane(vec4f(found, 0.0));
        let correction = select(vec3f(), found, is_sane);
        is_sound &= is_sane;
        is_smooth &= distance(correction, Chain[i].rod_last_correction) < SMOOTH * rod_shape::mean_length();
        is_smooth &= Chain[i].contact_push == 0.0 && all(Chain[i].contact_mass.diagonal == vec3f());
        Chain[i].rod_earlier_correction = Chain[i].rod_last_correction;
        Chain[i].rod_last_correction = correction;
    }
    Chain[0].rod_smooth_substeps = select(0u, min(Chain[0].rod_smooth_substeps + 1u, 2u), is_smooth && is_sound);
    rope_state::commit(rod_links::is_in_shape, is_sound);
}
