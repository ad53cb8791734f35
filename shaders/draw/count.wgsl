// Sizes a renderer's draw without a readback.
// Uses draw/fields.

@group(0) @binding(0) var<storage, read_write> draws: array<vec4u, 2>;

@compute @workgroup_size(1)
fn main() {
    let count = state[drawn.count];
    // Sprites are one long list of triangles. Ribbons and tubes are an instance for each chain.
    let strands = vec4u(drawn.indices_per_chain, count / drawn.links, 0u, 0u);
    draws[0] = select(strands, vec4u(count * 6u, 1u, 0u, 0u), drawn.indices_per_chain == 0u);
}
