//! A follow-the-leader solver: one pass from the root gives every link its exact length. Put it in a stage over chains.
//! It is cheap and never stretches, which suits grass and hair, but a pull on the tip does not reach the root.

/// The length of the whole chain.
@range(0.0, 10.0) @unit("m") var<input> length: f32 = 1.0;
/// The fraction of each correction that is applied to the parent as recoil. At 0 the tip whips around; at 1 the chain
/// is sluggish.
@range(0.0, 1.0) @unit("share") var<input> damping: f32 = 0.9;

/// The rest length of one link. The `link_stretch` overlay reads it from the root.
@transient var<particle> rest_length: f32;

/// At a fork, the children share the recoil. Their sum would be unstable.
@transient var<particle> follow_children: f32;
@after(solve_forces, "constraints correct the positions that the forces predict")
fn main() {
    let link = length / f32(max(Chain.count - 1u, 1u));
    if Chain.is_tree {
        for (var i = 1u; i < Chain.count; i++) {
            Chain[Chain[i].parent_index].follow_children += f32(!Chain[i].link_broken);
        }
    }
    for (var i = 1u; i < Chain.count; i++) {
        let parent = Chain[i].parent_index;
        if Chain[i].pinned || Chain[i].link_broken {
            continue;
        }
        let away = Chain[i].position - Chain[parent].position;
        let direction = select(vec3f(0.0, -1.0, 0.0), normalize(away), dot(away, away) > 1e-20);
        let correction = direction * link - away;
        Chain[i].position += correction;
        Chain[i].velocity += correction / Engine.dt;
        if !Chain[parent].pinned {
            // The recoil goes into `previous_position` too, so that `accurate_velocity` keeps it.
            var recoil = damping;
            if Chain.is_tree {
                recoil /= Chain[parent].follow_children;
            }
            Chain[parent].velocity -= recoil * correction / Engine.dt;
            Chain[parent].previous_position += recoil * correction;
        }
    }
    Chain[0].rest_length = link;
}
