// Sizes a renderer's two draws, of its particles and of their arrows, without a readback.

@group(0) @binding(1) var<storage, read_write> draws: array<vec4u, 2>;

@compute @workgroup_size(1)
fn main() {
    let count = state[drawn.count];
    draws[0] = vec4u(count * drawn.vertices_per_particle, 1u, 0u, 0u);
    draws[1] = vec4u(count * 9u, 1u, 0u, 0u);
}
