//! Winds a rope in at its root, or pays it out. The links that are wound in shrink to nothing there, and the others keep
//! their length. Put it in the stage over chains, before `rod_solver`.

import rod_controls;
import rod_distances;

/// How much of the rope is out, up to its length at birth. Give it a curve or an expression over time.
@range(0.0, 10.0) @unit("m") var<input> length: f32 = 1.0;

@before(rod_solver, "the solver has to know the links' lengths")
fn main() {
    let wound = rod_distances::furthest() - rod_distances::evenly(length);
    for (var i = 1u; i < Chain.count; i++) {
        let end = rod_distances::from_root(i);
        let start = rod_distances::from_root(Chain[i].parent_index);
        Chain[i].rod_growth = saturate((end - wound) / max(end - start, 1e-9));
    }
}
