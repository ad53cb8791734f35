//! A solver for rods and trees that bend and twist, and spring back to the shape that they were born in. Put it in a
//! stage over chains. One iteration is enough; use about 4 substeps.
//!
//! Each link has a frame: `Particle.orientation` turns z along the link from the parent to the particle. The solver
//! takes an implicit step by Newton's method, for all links at once. It respects `mass`, and `pinned` on any particle.
//! `rod_shape` has the rest shape, `rod_step` the time integration, `rod_links` the equations, `rod_system` the linear
//! algebra, and `rope_contacts` the collisions.

import rod_links;
import rod_shape;
import rod_step;
import rope_breaking;
import rope_contacts;
import rope_state;

/// The bending stiffness EI. A horizontal rod that weighs w per metre sags by wL⁴/8EI.
@range(0.0, 1000.0) @unit("N·m²") var<input> bending: f32 = 1.0;
/// The torsional stiffness GJ. A torque T twists a rod by TL/GJ. If not given, it is 0.77 times `bending`, as in a
/// round rod of steel.
@range(0.0, 1000.0) @unit("N·m²") var<input> twisting: f32 = 0.77;
/// Whether a pinned root keeps its `orientation` too. Write to that to turn the rod.
var<input> clamp_root: bool = true;
/// If above 0, the rod stays this far from the colliders.
@range(0.0, 0.5) @unit("m") var<input> radius: f32 = 0.0;
/// The Coulomb friction coefficient against the colliders.
@range(0.0, 2.0) @unit("factor") var<input> friction: f32 = 0.0;
/// If above 0, a link under more tension breaks, and its particle raises `snap`.
@range(0.0, 10000.0) @unit("N") var<input> break_force: f32 = 0.0;

/// A torque in N·m, in the world, on the link from the parent to this particle. Add to it beside the forces.
@transient(substep) var<particle> torque: vec3f;
/// Tells tubes, and meshes on a chain, to turn with `orientation`.
var<particle> rod_has_frame: bool = true;
/// For the `link_stretch` overlay.
@transient var<particle> rest_length: f32;

@after(solve_forces, "constraints correct the positions that the forces predict")
fn main() {
    // Features whose inputs the scene does not set are left out of the kernel, and take no memory.
    let collides = given(radius) && radius > 0.0;

    rod_shape::record_at_birth();
    rod_step::predict(break_force > 0.0);
    if given(radius) {
        rope_contacts::begin(collides, radius, friction, rod_shape::mean_length());
    }
    rod_links::prepare(bending, select(0.77 * bending, twisting, given(twisting)), clamp_root);
    for (var i = 0u; i < Chain.count; i++) {
        Chain[i].rod_torque = Chain[i].torque;
        Chain[i].rest_length = Chain[i].rod_length;
    }
    if given(break_force) {
        rope_breaking::is_steady(break_force);
    }
    var is_done = false;
    while !is_done {
        var is_settled = rod_links::solve();
        rope_state::count_round(is_settled);
        if given(radius) {
            rod_links::sum_impulses();
            is_settled &= rope_contacts::update(collides);
        }
        is_done = rope_state::is_last_round(is_settled);
        if given(break_force) {
            is_done = rope_breaking::end_round(is_settled, break_force);
        }
    }
    if given(radius) {
        rope_contacts::end(collides);
    }
    rod_step::commit();
}
