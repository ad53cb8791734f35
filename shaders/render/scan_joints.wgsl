// Ribbons without `links`, pass 4 of 4: one round of a segmented Hillis-Steele scan. Each round
// doubles the stretch of its ribbon that a joint's distances, counts and rotation cover.

import rotation;

@group(0) @binding(0) var<uniform> reach: u32;
// As in preparing.wgsl.
@group(0) @binding(1) var<storage> draws: array<vec4u, 2>;
@group(0) @binding(2) var<storage> earlier: array<vec4f>;
@group(0) @binding(3) var<storage, read_write> scanned: array<vec4f>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u, @builtin(num_workgroups) groups: vec3u) {
    for (var index = invocation.x; index < draws[1].y; index += groups.x * 64u) {
        var rotation = earlier[3u * index + 1u];
        var sums = earlier[3u * index + 2u];
        if sums.z >= f32(reach) {
            rotation = normalize(rotation_product(rotation, earlier[3u * (index - reach) + 1u]));
            let before = earlier[3u * (index - reach) + 2u];
            sums += vec4f(before.x, 0.0, before.z, 0.0);
        }
        if sums.w >= f32(reach) {
            let after = earlier[3u * (index + reach) + 2u];
            sums += vec4f(0.0, after.y, 0.0, after.w);
        }
        scanned[3u * index] = earlier[3u * index];
        scanned[3u * index + 1u] = rotation;
        scanned[3u * index + 2u] = sums;
    }
}
