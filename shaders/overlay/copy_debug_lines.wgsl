// Copies the debug lines that modules drew in the last step into the overlay's lines.

import measurements;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    for (var index = invocation.x; index < min(measurements.debug_lines, 65536u); index += INVOCATIONS) {
        let at = offsets.debug_lines + 8u * index;
        add_line(load_shared_vec3(at), load_shared_vec3(at + 3u), saturate(vec4f(unpack2x16float(shared_data[at + 6u]), unpack2x16float(shared_data[at + 7u]))));
    }
}
