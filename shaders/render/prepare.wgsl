// Computes the frames that orient the rings of a tube, for the strands that cull.wgsl has listed.
import preparing;

// Parallel transport of a direction along a strand, so the geometry around it does not twist.
fn transported(side: vec3f, tangent: vec3f, onward: vec3f) -> vec3f {
    // The minimal rotation from one tangent to the next, computed as a reflection.
    let turned = side - (tangent + onward) * dot(side, onward) / max(1.0 + dot(tangent, onward), 1e-3);
    let flattened = turned - onward * dot(turned, onward);
    return normalize(select(side.yzx - side.zxy, flattened, dot(flattened, flattened) > 1e-6) + vec3f(1e-9, 0.0, 0.0));
}

// `side`, or on a rod the x axis of the link that ends at `slot`.
fn twisted(side: vec3f, slot: u32, tangent: vec3f) -> vec3f {
    if !twists_of(slot) {
        return side;
    }
    let axes = axes_of(orientation_of(slot));
    return transported(axes[0], axes[2], tangent);
}

const FIRST_SIDE = vec3f(0.6, 0.0, 0.8);

fn frame_strand(strand: u32) {
    let last = emitter.style.joints - 1u;
    var side = FIRST_SIDE;
    var before = joint_at(strand, 0u);
    var here = before;
    var tangent = vec3f();
    var travelled = 0.0;
    for (var joint = 0u; joint <= last; joint++) {
        let after = joint_at(strand, min(joint + 1u, last));
        let onward = unit_or(after - before, tangent);
        side = twisted(transported(side, tangent, onward), slot_of_joint(strand, min(max(joint, 1u), last)), onward);
        tangent = onward;
        travelled += distance(before, here);
        sides[strand * emitter.style.joints + joint] = vec4f(side, travelled);
        before = here;
        here = after;
    }
}

fn link_direction(slot: u32) -> vec3f {
    return unit_or(position_of(slot) - position_of(parent_slot_of(slot)), vec3f()) * f32(has_link(slot));
}

// For a chain that forks or breaks, each particle has two entries in `sides`: its side and how far
// it is from root to tip; and its tangent and the number of children that it is linked to. After
// those of all particles, each has one with its distance from the root.
fn frame_pieces(root: u32) {
    for (var slot = root; slot < root + LINKS; slot++) {
        sides[2u * slot] = vec4f();
        sides[2u * slot + 1u] = vec4f();
    }
    // From the tips: the links to the furthest tip, and the directions of the children.
    for (var slot = root + LINKS - 1u; slot > root; slot--) {
        let parent = parent_slot_of(slot);
        sides[2u * parent].w = max(sides[2u * parent].w, sides[2u * slot].w + 1.0);
        let own = link_direction(slot);
        sides[2u * parent].x = f32(slot - root);
        sides[2u * parent + 1u] += vec4f(own * onward_weight(own, link_direction(parent), parent), f32(has_link(slot)));
    }
    // From the root. Each branch spreads what is left of the way from 0 to 1 over its own links.
    for (var slot = root; slot < root + LINKS; slot++) {
        let parent = parent_slot_of(slot);
        let parent_side = sides[2u * parent];
        let parent_tangent = sides[2u * parent + 1u].xyz;
        let along = select(mix(parent_side.w, 1.0, 1.0 / (sides[2u * slot].w + 1.0)), 0.0, slot == root);
        let first_child = root + u32(sides[2u * slot].x);
        let tangent = unit_or(link_direction(slot) + sides[2u * slot + 1u].xyz, select(parent_tangent, vec3f(0.0, 1.0, 0.0), slot == root));
        let side = select(transported(parent_side.xyz, parent_tangent, tangent), transported(FIRST_SIDE, vec3f(), tangent), slot == root);
        sides[2u * slot] = vec4f(twisted(side, select(first_child, slot, slot > root), tangent), along);
        sides[2u * slot + 1u] = vec4f(tangent, sides[2u * slot + 1u].w);
        let travelled = sides[2u * params.capacity + parent].w + distance(position_of(slot), position_of(parent)) * f32(has_link(slot));
        sides[2u * params.capacity + slot].w = select(travelled, 0.0, slot == root);
    }
}

// How much a child bends the curve at its parent. At a fork, a side branch leaves the trunk straight.
fn onward_weight(own: vec3f, incoming: vec3f, parent: u32) -> f32 {
    let straightness = max(dot(own, incoming), 0.0);
    return select(1.0, straightness * straightness, IS_TREE && has_link(parent));
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u, @builtin(num_workgroups) groups: vec3u) {
    // A mesh on a link is an item of its own, but frames are found for whole chains.
    let strands = select(draws[LISTED], item_count() / LINKS * u32(draws[LISTED] > 0u), IS_MESH);
    for (var nth = invocation.x; nth < strands; nth += groups.x * 64u) {
        let strand = select(keyed[nth].y, nth_item(nth * LINKS) / LINKS, IS_MESH);
        if IS_PIECEWISE {
            frame_pieces(strand * LINKS);
        } else {
            frame_strand(strand);
        }
    }
}
