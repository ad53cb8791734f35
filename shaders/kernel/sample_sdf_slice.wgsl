// Samples the colliders' signed distance on a plane, for the overlay. The table holds the offset of
// the result in `shared_data`.

import shapes;

const SIDE = 192u;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    run();
    let place = vec2f(vec2u(invocation.x % SIDE, invocation.x / SIDE)) / f32(SIDE - 1u);
    shared_data[params.data[params.table].x + invocation.x] = bitcast<u32>(nearest(frame.sdf_slice_corner + frame.sdf_slice_edges * place).surface.w);
}
