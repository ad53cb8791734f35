//! Lays out a chain as a tree or a bush that grows up from the origin, with side branches in a spiral. The emitter needs
//! `branching`. It also sets `size`, `mass` and `rod_thickness`, so that twigs are thin, light and supple.
//!
//! The emitter's `links` sets how many branches there are. With the defaults, 65, 200 and 605 particles fill three,
//! four and five levels.

import branches;

/// Plants of one seed are alike. If not given, each chain has its own.
@range(0.0, 100.0) @unit("index") var<input> seed: u32 = 0u;
/// The length of the trunk.
@range(0.0, 5.0) @unit("m") var<input> length: f32 = 1.0;
/// The diameter at the root.
@range(0.0, 0.5) @unit("m") var<input> width: f32 = 0.1;
/// The mass of a metre at the root.
@range(0.0, 20.0) @unit("kg/m") var<input> density: f32 = 4.0;
/// The particles in each branch.
@range(1.0, 16.0) @unit("count") var<input> branch_links: u32 = 5u;
/// The children of each branch.
@range(2.0, 6.0) @unit("count") var<input> forks: u32 = 3u;
/// The angle between a side branch and its parent.
@range(0.0, 90.0) @unit("degrees") var<input> angle: f32 = 50.0;
/// A branch's length over its parent's.
@range(0.3, 1.0) @unit("share") var<input> shrink: f32 = 0.72;
/// The thickness at a branch's tip over that at its start.
@range(0.3, 1.0) @unit("share") var<input> thinning: f32 = 0.6;
/// How far a branch curves at random.
@range(0.0, 90.0) @unit("degrees") var<input> wobble: f32 = 20.0;
/// How far a level branch curves upward. Below 0 it droops.
@range(-90.0, 90.0) @unit("degrees") var<input> rise: f32 = 15.0;

/// Leaves and branches that are this far apart around a stem shade each other least.
const GOLDEN_ANGLE = radians(137.5);

fn main() {
    let chosen = select(branches::random_seed(), seed, given(seed));
    let habit = branches::Habit(chosen, length, width, density, branch_links, forks, radians(angle), GOLDEN_ANGLE, shrink, thinning, 0.65, radians(wobble), radians(rise));
    branches::lay_out(habit, GOLDEN_ANGLE);
}
