// Sizes a renderer's draw, and that of its arrows, without a readback.

@group(0) @binding(1) var<storage, read_write> draws: array<vec4u, 3>;

@compute @workgroup_size(1)
fn main() {
    let count = state[drawn.count];
    // Sprites are one long list of triangles. Ribbons and tubes are an instance for each chain.
    let strands = vec4u(drawn.indices_per_chain, count / drawn.links, 0u, 0u);
    draws[0] = select(strands, vec4u(count * 6u, 1u, 0u, 0u), drawn.indices_per_chain == 0u);
    draws[2] = vec4u(count * 9u, 1u, 0u, 0u);
}
