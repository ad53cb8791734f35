// Runs after a pass that added to a grid, and moves the sums into the cells. `add_float` in
// cells.wgsl describes their format.
//
// A table entry holds the offset of an attribute's sums, the offset of the attribute, its words per
// cell, and whether they are floats.

import bindings;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    if invocation.x >= params.capacity {
        return;
    }
    for (var index = 0u; index < params.table_length / 4u; index++) {
        let entry = params.data[params.table + index];
        for (var word = invocation.x; word < entry.z * params.capacity; word += params.capacity) {
            let sum = vec2u(atomicLoad(&atomics[entry.x + 2u * word]), atomicLoad(&atomics[entry.x + 2u * word + 1u]));
            if any(sum != vec2u()) {
                atomicStore(&atomics[entry.x + 2u * word], 0u);
                atomicStore(&atomics[entry.x + 2u * word + 1u], 0u);
                let before = shared_data[entry.y + word];
                shared_data[entry.y + word] = select(before + sum.x, bitcast<u32>(bitcast<f32>(before) + to_float(sum)), entry.w != 0u);
            }
        }
    }
}

fn to_float(sum: vec2u) -> f32 {
    let is_negative = sum.y >= 0x80000000u;
    let size = select(sum, vec2u(0u - sum.x, ~sum.y + u32(sum.x == 0u)), is_negative);
    return (f32(size.y) + f32(size.x) * 0x1p-32f) * select(1.0, -1.0, is_negative);
}
