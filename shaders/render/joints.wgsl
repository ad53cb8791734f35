// The joints of ribbons and tubes without `links`. In `sides` each ribbon's particles lie together,
// from the newest to the oldest, as three entries each.

struct Joint {
    position: vec3f,
    slot: u32,
    // It turns z to the ribbon's direction, with no twist from one joint to the next.
    rotation: vec4f,
    // From the ribbon's first joint, and to its last: in metres, and in joints.
    distances: vec2f,
    counts: vec2f,
}

fn load_joint(index: u32) -> Joint {
    let first = sides[3u * index];
    let third = sides[3u * index + 2u];
    return Joint(first.xyz, u32(first.w), sides[3u * index + 1u], third.xy, third.zw);
}
