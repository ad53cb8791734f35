// Takes over the lines that modules drew in the last step.
// Uses overlay/findings.

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    for (var index = invocation.x; index < min(findings.debug_lines, 65536u); index += INVOCATIONS) {
        let at = places.debug_lines + 8u * index;
        add_line(seen_vec3(at), seen_vec3(at + 3u), saturate(vec4f(unpack2x16float(seen[at + 6u]), unpack2x16float(seen[at + 7u]))));
    }
}
