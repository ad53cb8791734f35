// Debug lines that modules draw. They are only displayed, so their order may vary between runs.

import bindings;

const MAX_LINES = 65536u;

// The offset of the line count in `atomics`, and of the lines in `shared_data`.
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
