//! A solver for ropes that do not stretch. Put it in a stage over chains. One iteration is enough; use about 4
//! substeps.
//!
//! The solver takes a backward Euler step by Newton's method. It solves for all links at once, so the rope holds a
//! heavy weight as well as a light one. It respects `mass`, and `pinned` on any particle. `rope_links` has the
//! equations, `rope_contacts` the collisions, and `rope_system` the linear algebra.

import rope_contacts;
import rope_links;
import rope_state;

/// The length of the whole chain.
@range(0.0, 10.0) @unit("m") var<input> length: f32 = 1.0;
/// The bending stiffness EI. A horizontal rod that weighs w per metre sags by wL⁴/8EI.
@range(0.0, 10000.0) @unit("N·m²") var<input> bending: f32 = 0.0;
/// The fraction of the rope's thickness that is lost at the tip. A thinner tip bends more easily.
@range(0.0, 1.0) @unit("share") var<input> taper: f32 = 0.0;
/// If given, the root is clamped to point in this direction. Needs `bending` above 0.
@range(-1.0, 1.0) @unit("direction") var<input> root_direction: vec3f = vec3f(0.0, 1.0, 0.0);
/// If above 0, the rope stays this far from the colliders.
@range(0.0, 0.5) @unit("m") var<input> radius: f32 = 0.0;
/// The Coulomb friction coefficient against the colliders.
@range(0.0, 2.0) @unit("factor") var<input> friction: f32 = 0.0;

// The limit on Newton iterations; one is usually enough. Long chains get a lower limit, to stay within the loop budget.
const MOST_ROUNDS = clamp(4000u / Chain.count, 1u, 16u);

/// The rest length of one link. The `link_stretch` overlay reads it from the root.
@transient var<particle> rest_length: f32;

@after(solve_forces, "constraints correct the positions that the forces predict")
fn main() {
    // Features whose inputs the scene does not set are left out of the kernel, and take no memory.
    let collides = given(radius) && radius > 0.0;
    let has_clamp = given(root_direction) && dot(root_direction, root_direction) > 0.0;
    let rod = rope_links::Rod(max(bending, 0.0), taper, select(vec3f(), normalize(root_direction), has_clamp));

    rope_state::predict();
    if given(radius) {
        rope_contacts::begin(collides, radius, friction, length / f32(max(Chain.count - 1u, 1u)));
    }
    let is_in_shape = rope_links::prepare(length);
    for (var round = 0u; round < MOST_ROUNDS; round++) {
        if given(bending) {
            rope_links::solve_rod(rod);
        } else {
            rope_links::solve_rope();
        }
        var is_settled = rope_links::apply_impulses();
        if !is_settled && round >= MOST_ROUNDS / 2u {
            rope_state::start_mending();
        }
        if given(radius) {
            is_settled &= rope_contacts::update(collides);
        }
        if is_settled {
            break;
        }
    }
    if given(radius) {
        rope_contacts::end(collides);
    }
    rope_state::commit(is_in_shape);
    Chain[0].rest_length = length / f32(max(Chain.count - 1u, 1u));
}
