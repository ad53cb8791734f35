//! What `grow` and `winch` share: distances along a chain as it was born, and a length that changes without jerks.

/// In metres from the root. On the root itself, the distance to the furthest tip; 0 until it has been measured.
var<particle> rod_distance: f32;

fn from_root(i: u32) -> f32 {
    return Chain[i].rod_distance * f32(i > 0u);
}

/// The distance to the furthest tip. The first call for a chain measures it.
fn furthest() -> f32 {
    if Chain[0].rod_distance == 0.0 {
        var most = 1e-9;
        for (var i = 1u; i < Chain.count; i++) {
            let parent = Chain[i].parent_index;
            Chain[i].rod_distance = from_root(parent) + distance(Chain[i].previous_position, Chain[parent].previous_position);
            most = max(most, Chain[i].rod_distance);
        }
        Chain[0].rod_distance = most;
    }
    return Chain[0].rod_distance;
}

struct Feed {
    has_started: bool,
    changes_each_substep: bool,
    goal: f32,
    value: f32,
}

var<particle> rod_feed: Feed;

/// If `goal` changes once a step, approaches it evenly over the substeps. A jump would be a jerk on the rope.
fn evenly(goal: f32) -> f32 {
    var feed = Chain[0].rod_feed;
    if Engine.substep > 0u {
        feed.changes_each_substep = goal != feed.goal;
    }
    let share = select(1.0 / f32(Engine.substeps - Engine.substep), 1.0, feed.changes_each_substep);
    let value = select(goal, feed.value + (goal - feed.value) * share, feed.has_started);
    Chain[0].rod_feed = Feed(true, feed.changes_each_substep, goal, value);
    return value;
}
