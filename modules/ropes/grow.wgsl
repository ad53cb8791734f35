//! Grows a rod or a tree from its root into the shape that it was born in. A branch sprouts when the growth reaches its
//! fork. Put it in the stage over chains, before `rod_solver`.

import rod_controls;
import rod_distances;

/// 0 is a seed, and 1 is fully grown. Give it a curve or an expression over time.
@range(0.0, 1.0) @unit("share") var<input> progress: f32 = 1.0;
/// The length behind each tip in which the links are still growing. A longer one is smoother.
@range(0.0, 2.0) @unit("m") var<input> tip: f32 = 0.4;
/// Whether `size` grows too, from its value at birth.
var<input> thickens: bool = true;

/// The mass and the size at birth; zero until they have been recorded.
var<particle> grown_mass_and_size: vec2f;

@before(rod_solver, "the solver has to know the links' lengths")
fn main() {
    let zone = max(tip, 1e-4);
    let front = rod_distances::evenly(saturate(progress)) * (rod_distances::furthest() + zone);
    for (var i = 0u; i < Chain.count; i++) {
        if Chain[i].grown_mass_and_size.x == 0.0 {
            Chain[i].grown_mass_and_size = vec2f(Chain[i].mass, Chain[i].size);
        }
        let age = saturate((front - rod_distances::from_root(i)) / zone);
        let growth = age * age * (3.0 - 2.0 * age);
        Chain[i].rod_growth = growth;
        // The links that have yet to grow are all at the tips, which their whole mass would pull down.
        Chain[i].mass = Chain[i].grown_mass_and_size.x * max(growth, 1e-3);
        if thickens {
            Chain[i].size = Chain[i].grown_mass_and_size.y * age * (2.0 - age);
        }
    }
}
