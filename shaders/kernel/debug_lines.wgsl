// Lines that modules draw. They are only shown, so it does not matter that their order varies.

import bindings;

const MAX_LINES = 65536u;

// Where their count is in `atomics`, and where they are in `shared_data`.
var<private> debug_lines: vec2u;

fn pl_fn_debug_line(start: vec3f, end: vec3f, color: vec4f) {
    let index = atomicAdd(&atomics[debug_lines.x], 1u);
    if index < MAX_LINES {
        let at = debug_lines.y + 8u * index;
        for (var axis = 0u; axis < 3u; axis++) {
            shared_data[at + axis] = bitcast<u32>(start[axis]);
            shared_data[at + 3u + axis] = bitcast<u32>(end[axis]);
        }
        shared_data[at + 6u] = pack2x16float(color.rg);
        shared_data[at + 7u] = pack2x16float(color.ba);
    }
}

fn pl_fn_debug_point(place: vec3f, color: vec4f) {
    pl_fn_debug_line(place, place, color);
}
