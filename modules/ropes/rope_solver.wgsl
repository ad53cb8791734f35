//! A solver for ropes that do not stretch. Put it in a stage over chains. One iteration is enough; use about 4
//! substeps.
//!
//! The solver takes a backward Euler step by Newton's method. It solves for all links at once, so the rope holds a
//! heavy weight as well as a light one. It respects `mass`, and `pinned` on any particle. `rope_links` has the
//! equations, `rope_contacts` the collisions, and `rope_system` the linear algebra. A tree is solved as a straight rod.

import rod_links;
import rod_shape;
import rod_step;
import rope_breaking;
import rope_contacts;
import rope_links;
import rope_state;

/// The length of the whole chain. In a tree, the sum of all links.
@range(0.0, 10.0) @unit("m") var<input> length: f32 = 1.0;
/// The bending stiffness EI. A horizontal rod that weighs w per metre sags by wL⁴/8EI.
@range(0.0, 10000.0) @unit("N·m²") var<input> bending: f32 = 0.0;
/// The fraction of the rope's thickness that is lost at the tip. A thinner tip bends more easily.
@range(0.0, 1.0) @unit("share") var<input> taper: f32 = 0.0;
/// If given, the root is clamped to point in this direction. Needs `bending` above 0.
@range(-1.0, 1.0) @unit("direction") @direction var<input> root_direction: vec3f = vec3f(0.0, 1.0, 0.0);
/// If above 0, the rope stays this far from the colliders.
@range(0.0, 0.5) @unit("m") var<input> radius: f32 = 0.0;
/// The Coulomb friction coefficient against the colliders.
@range(0.0, 2.0) @unit("factor") var<input> friction: f32 = 0.0;
/// If above 0, a link under more tension breaks, and its particle raises `snap`.
@range(0.0, 10000.0) @unit("N") var<input> break_force: f32 = 0.0;

/// The rest length of one link. The `link_stretch` overlay reads it from the root.
@transient var<particle> rest_length: f32;

@after(solve_forces, "constraints correct the positions that the forces predict")
fn main() {
    // Features whose inputs the scene does not set are left out of the kernel, and take no memory.
    let collides = given(radius) && radius > 0.0;
    let has_clamp = given(root_direction) && dot(root_direction, root_direction) > 0.0;
    let rod = rope_links::Rod(max(bending, 0.0), taper, select(vec3f(), normalize(root_direction), has_clamp));
    let link = length / f32(max(Chain.count - 1u, 1u));

    predict(rod, link);
    if given(radius) {
        rope_contacts::begin(collides, radius, friction, link);
    }
    if Chain.is_tree {
        rod_links::prepare(bending, bending, has_clamp);
    } else {
        rope_links::prepare(length);
    }
    if given(break_force) {
        rope_breaking::is_steady(break_force);
    }
    var is_done = false;
    while !is_done {
        var is_settled = solve_links(rod);
        rope_state::count_round(is_settled);
        if given(radius) {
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
    if Chain.is_tree {
        rod_step::commit();
    } else {
        rope_links::commit();
    }
    Chain[0].rest_length = link;
}

fn predict(rod: rope_links::Rod, link: f32) {
    if Chain.is_tree {
        rod_shape::straighten(link, rod.taper, rod.root_direction);
        rod_step::predict(break_force > 0.0);
    } else {
        for (var i = 0u; i < Chain.count; i++) {
            rope_state::predict(i);
            rope_state::set_free(i);
        }
    }
}

/// One Newton iteration. Returns whether every link has its length.
fn solve_links(rod: rope_links::Rod) -> bool {
    if Chain.is_tree {
        let is_settled = rod_links::solve();
        if given(radius) {
            rod_links::sum_impulses();
        }
        return is_settled;
    } else {
        if given(bending) {
            rope_links::solve_rod(rod);
        } else {
            rope_links::solve_rope();
        }
        return rope_links::apply_impulses();
    }
}
