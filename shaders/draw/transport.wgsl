// Carries a direction along each chain without turning it about the chain, so that a tube's rings line up.
// Uses draw/fields.

@group(0) @binding(1) var<storage, read_write> sides: array<vec4f>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u, @builtin(num_workgroups) groups: vec3u) {
    for (var root = invocation.x * drawn.links; root < state[drawn.count]; root += groups.x * 64u * drawn.links) {
        var side = vec3f(0.6, 0.0, 0.8);
        var before = load_vec3(drawn.position, root);
        var here = before;
        for (var link = 0u; link < drawn.links; link++) {
            let after = load_vec3(drawn.position, root + min(link + 1u, drawn.links - 1u));
            let along = after - before;
            let flattened = side - along * dot(side, along) / max(dot(along, along), 1e-20);
            side = select(vec3f(side.y - side.z, side.z - side.x, side.x - side.y), flattened, dot(flattened, flattened) > 1e-6);
            side = normalize(side + vec3f(1e-9, 0.0, 0.0));
            sides[root + link] = vec4f(side, 0.0);
            before = here;
            here = after;
        }
    }
}
