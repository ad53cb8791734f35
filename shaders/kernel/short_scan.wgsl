// Stands in for place_scan.wgsl when there are only a few items, so that one invocation is quicker
// than a workgroup.

import bindings;

@compute @workgroup_size(PLACE_GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    find_params(invocation.x);
    if enter_used_place(invocation.x) {
        var total = 0u;
        let count = scan_count();
        for (var item = 0u; item < count; item++) {
            total += place(item, total);
        }
        finish_scan(total);
    }
}
