// Copies the items that one draw has listed to the end of a list that several share. The draws take
// turns, in the order of their indices.

import shared_header;

struct Member {
    index: u32,
    // What is set in each pair, to say whose it is.
    @align(8) mark: vec2u,
}

@group(0) @binding(0) var<uniform> member: Member;
// As in render/preparing.wgsl.
@group(0) @binding(1) var<storage> draws: array<vec4u, 2>;
@group(0) @binding(2) var<storage> keyed: array<vec2u>;
@group(0) @binding(3) var<storage, read_write> header: array<u32>;
@group(0) @binding(4) var<storage, read_write> merged: array<vec2u>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let first = header[MEMBER_STARTS + member.index];
    let count = draws[1].w;
    for (var nth = invocation.x; nth < count; nth += groups.x * 64u) {
        merged[first + nth] = keyed[nth] | member.mark;
    }
    if invocation.x == 0u {
        header[MEMBER_STARTS + member.index + 1u] = first + count;
        header[MERGED] = first + count;
    }
}
