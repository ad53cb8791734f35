// Sizes a renderer's draw without a readback.

import accessors;

// The arguments of an indexed draw, and then the number of items.
@group(2) @binding(2) var<storage, read_write> draws: array<vec4u, 2>;

@compute @workgroup_size(1)
fn main() {
    let remains = select(state[emitter.style.remains], 0u, emitter.style.remains == MISSING);
    let items = (state[emitter.count] + remains) / emitter.style.particles_per_item;
    draws[0] = vec4u(emitter.style.indices, (items + emitter.style.batch - 1u) / emitter.style.batch, 0u, 0u);
    draws[1] = vec4u(0u, items, 0u, 0u);
}
