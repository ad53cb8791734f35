// Turns the paths into lines that fade with age.

import measurements;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    for (var index = invocation.x; index < PATHS * (PATH_POINTS - 1u); index += INVOCATIONS) {
        let at = index % PATHS * (PATH_POINTS + 1u);
        let age = index / PATHS;
        let header = paths[at];
        if header.y == view.step && age + 2u <= header.z {
            let later = paths[at + 1u + (header.z - 1u - age) % PATH_POINTS];
            let earlier = paths[at + 1u + (header.z - 2u - age) % PATH_POINTS];
            if earlier.w == later.w && any(earlier != later) {
                add_line(bitcast<vec3f>(earlier.xyz), bitcast<vec3f>(later.xyz), vec4f(0.2, 0.9, 1.0, 1.0 - f32(age) / f32(PATH_POINTS)));
            }
        }
    }
}
