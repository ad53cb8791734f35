//! Lays out a chain as a tree, for `plant` and `coral`.
//!
//! After the root, the particles form branches of equal count. Branch 0 is the trunk, and the children of branch b are
//! b × forks + 1 and the ones after it. A newborn particle cannot see the others, so each one walks from the root to its
//! own place, and all draw the same random numbers on the way.

import noise;
import quaternion;
import rod_controls;

struct Habit {
    seed: u32,
    /// The trunk's length and width, and its mass for each metre.
    length: f32,
    width: f32,
    density: f32,
    links: u32,
    forks: u32,
    /// Between a branch and its parent, and around the parent from one child to the next, in radians.
    angle: f32,
    divergence: f32,
    /// A child's length and thickness over its parent's.
    shrink: f32,
    thinning: f32,
    /// The fraction of a branch, from its tip, along which its children start.
    spread: f32,
    /// How far a branch curves at random, and toward straight up, in radians.
    wobble: f32,
    rise: f32,
}

/// A seed of the chain's own.
fn random_seed() -> u32 {
    return u32(chain_random(0x73656564u) * 0x1p24);
}

/// Three numbers from -1 to 1.
fn draw(habit: Habit, branch: u32, purpose: u32) -> vec3f {
    return noise::corner_values(vec3i(vec3u(habit.seed, branch, purpose)));
}

/// The number of links of its parent that lie before a branch.
fn links_before(habit: Habit, branch: u32) -> u32 {
    let nth = (branch - 1u) % habit.forks;
    let from_tip = saturate(habit.spread) * f32(habit.links) * f32(nth) / f32(habit.forks);
    return habit.links - min(u32(round(from_tip)), habit.links - 1u);
}

/// The branch that is `levels` nearer to the trunk.
fn ancestor(habit: Habit, branch: u32, levels: u32) -> u32 {
    var found = branch;
    for (var level = 0u; level < levels; level++) {
        found = (found - 1u) / habit.forks;
    }
    return found;
}

/// The frame in which a branch leaves its parent. The first child of a spread-out branch continues it.
fn forked(habit: Habit, branch: u32, frame: vec4f) -> vec4f {
    let nth = (branch - 1u) % habit.forks;
    let chance = draw(habit, branch, 0u);
    let around = habit.divergence * (f32(nth) + 0.15 * chance.x);
    let lean = habit.angle * (1.0 + 0.25 * chance.y) * select(1.0, 1.0 - 0.7 * saturate(2.0 * habit.spread), nth == 0u);
    let turn = quaternion::multiply(quaternion::from_axis_angle(vec3f(0.0, 0.0, 1.0), around), quaternion::from_axis_angle(vec3f(1.0, 0.0, 0.0), lean));
    return quaternion::multiply(frame, turn);
}

/// Sets the particle's parent, position, size, mass and thickness. `roll` turns each branch about its axis.
fn lay_out(wanted: Habit, roll: f32) {
    var habit = wanted;
    habit.links = max(habit.links, 1u);
    habit.forks = clamp(habit.forks, 2u, 16u);
    let index = max(Particle.link_index, 1u) - 1u;
    let own_branch = index / habit.links;
    let own_links = min(Particle.link_index, index % habit.links + 1u);
    var depth = 0u;
    while ancestor(habit, own_branch, depth) > 0u {
        depth++;
    }

    var position = vec3f();
    var frame = quaternion::from_axis_angle(vec3f(1.0, 0.0, 0.0), radians(-90.0));
    var link = habit.length / f32(habit.links);
    var thickness = 1.0;
    for (var level = 0u; level <= depth; level++) {
        let branch = ancestor(habit, own_branch, depth - level);
        var links = own_links;
        if level < depth {
            links = links_before(habit, ancestor(habit, own_branch, depth - level - 1u));
        }
        if level > 0u {
            frame = forked(habit, branch, frame);
            link *= habit.shrink * (1.0 + 0.2 * draw(habit, branch, 0u).z);
        }
        for (var nth = 0u; nth < links; nth++) {
            let forward = quaternion::rotate(frame, vec3f(0.0, 0.0, 1.0));
            let chance = draw(habit, branch, 1u) + draw(habit, branch, 2u + nth);
            let curve = cross(forward, habit.wobble * chance + vec3f(0.0, habit.rise, 0.0)) / f32(habit.links);
            frame = quaternion::multiply(quaternion::from_axis_angle(curve, length(curve)), frame);
            position += link * quaternion::rotate(frame, vec3f(0.0, 0.0, 1.0));
            thickness *= pow(max(habit.thinning, 1e-3), 1.0 / f32(habit.links));
        }
        frame = quaternion::multiply(frame, quaternion::from_axis_angle(vec3f(0.0, 0.0, 1.0), roll));
    }

    if own_branch > 0u && own_links == 1u {
        Particle.parent_index = ancestor(habit, own_branch, 1u) * habit.links + links_before(habit, own_branch);
    }
    Particle.position += position;
    Particle.size = habit.width * thickness;
    Particle.mass = max(habit.density * thickness * thickness * link, 1e-9);
    Particle.rod_thickness = thickness;
}
