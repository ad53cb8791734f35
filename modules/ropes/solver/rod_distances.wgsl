//! Measures a chain along its links, as it was born.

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
