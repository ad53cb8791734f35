//! Lays out a chain as a coral that grows up from the origin: each branch splits in two at its tip. The emitter needs
//! `branching`. It also sets `size`, `mass` and `rod_thickness`.
//!
//! The emitter's `links` sets how many branches there are. With the defaults, 46, 94 and 190 particles fill four, five
//! and six levels.

import branches;

/// Corals of one seed are alike. If not given, each chain has its own.
@range(0.0, 100.0) @unit("index") var<input> seed: u32 = 0u;
/// The length of the stem.
@range(0.0, 2.0) @unit("m") var<input> length: f32 = 0.25;
/// The diameter at the root.
@range(0.0, 0.5) @unit("m") var<input> width: f32 = 0.07;
/// The mass of a metre at the root.
@range(0.0, 20.0) @unit("kg/m") var<input> density: f32 = 4.0;
/// The particles in each branch.
@range(1.0, 16.0) @unit("count") var<input> branch_links: u32 = 3u;
/// The angle between the two branches of a fork.
@range(0.0, 150.0) @unit("degrees") var<input> angle: f32 = 65.0;
/// At 0 the forks lie in one plane, as in a sea fan. At 1 each is at a right angle to the one before.
@range(0.0, 1.0) @unit("share") var<input> bushiness: f32 = 1.0;
/// The thickness at a branch's tip over that at its start.
@range(0.3, 1.0) @unit("share") var<input> thinning: f32 = 0.82;

fn main() {
    let chosen = select(branches::random_seed(), seed, given(seed));
    let habit = branches::Habit(chosen, length, width, density, branch_links, 2u, radians(0.5 * angle), radians(180.0), 0.88, thinning, 0.0, 0.25, 0.3);
    branches::lay_out(habit, radians(90.0) * bushiness);
}
