// Writes each member's range and draw arguments for each slice. The pairs are now in order of member,
// and then of depth.

import group;

@group(0) @binding(1) var<storage> header: array<u32>;
@group(0) @binding(2) var<storage, read_write> order: array<vec2u>;
@group(0) @binding(3) var<storage, read_write> arguments: array<u32>;

// A member's first pair in a slice, by bisection.
fn slice_start(member: u32, slice: u32) -> u32 {
    var first = header[MEMBER_STARTS + member];
    var end = header[MEMBER_STARTS + member + 1u];
    let key = select(1u << KEY_BITS, header[SLICE_KEYS + slice], slice < header[SLICES]);
    while first < end {
        let middle = (first + end) / 2u;
        let is_later = depth_bits(order[middle].x) < key;
        first = select(first, middle + 1u, is_later);
        end = select(middle, end, is_later);
    }
    return first;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let member = invocation.x % sort_group.members;
    let slice = invocation.x / sort_group.members;
    if slice >= sort_group.slices {
        return;
    }
    let range = vec2u(slice_start(member, slice), slice_start(member, slice + 1u));
    order[sort_group.first_range + invocation.x] = range;
    let indices = sort_group.shapes[member].x;
    let batch = sort_group.shapes[member].y;
    let count = range.y - range.x;
    // A slice of a few items draws only a part of one instance.
    arguments[5u * invocation.x] = indices / batch * min(count, batch);
    arguments[5u * invocation.x + 1u] = (count + batch - 1u) / batch;
}
