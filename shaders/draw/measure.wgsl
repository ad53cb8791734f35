// Finds the ranges that the overlay and the camera adapt to. Each is a maximum, so a minimum is negated.

// -lowest shade, highest shade, longest arrow, unused; then -lowest and highest position, as two vec4. 0 is none.
@group(0) @binding(0) var<storage, read_write> extent: array<atomic<u32>, 12>;

// Bits that compare as the floats do. What is not finite counts as none.
fn to_ordered(values: vec4f) -> vec4u {
    let bits = bitcast<vec4u>(values);
    let ordered = select(bits | vec4u(0x80000000u), ~bits, bits >= vec4u(0x80000000u));
    return select(ordered, vec4u(), (bits & vec4u(0x7f800000u)) == vec4u(0x7f800000u));
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u, @builtin(num_workgroups) groups: vec3u) {
    var most = array<vec4u, 3>();
    for (var slot = invocation.x; slot < state[drawn.count]; slot += groups.x * 64u) {
        let shade = shade_of(slot);
        let overlay = to_ordered(vec4f(-shade, shade, length(load_numbers(drawn.arrow, slot).xyz), 0.0));
        most[0] = max(most[0], select(vec4u(), overlay, vec4(drawn.shade.size, drawn.shade.size, drawn.arrow.size, 0u) > vec4u()));
        let position = vec4f(load_vec3(drawn.position, slot), 0.0);
        let radius = 0.5 * abs(load_f32(drawn.size, slot));
        most[1] = max(most[1], to_ordered(radius - position));
        most[2] = max(most[2], to_ordered(radius + position));
    }
    for (var index = 0u; index < 12u; index++) {
        if most[index / 4u][index % 4u] != 0u {
            atomicMax(&extent[index], most[index / 4u][index % 4u]);
        }
    }
}
