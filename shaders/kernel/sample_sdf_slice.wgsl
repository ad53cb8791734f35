// Measures the distance to the colliders over a plane, for the overlay.

const SIDE = 192u;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    run();
    let place = vec2f(vec2u(invocation.x % SIDE, invocation.x / SIDE)) / f32(SIDE - 1u);
    shared_data[params.shared_data + invocation.x] = bitcast<u32>(nearest(frame.sdf_slice_corner + frame.sdf_slice_edges * place).surface.w);
}
