// Lists a volume for a sort group, as one item at its centre.

import grid;
import view;

// As in preparing.wgsl.
@group(2) @binding(0) var<storage, read_write> draws: array<u32>;
@group(2) @binding(1) var<storage, read_write> keyed: array<vec2u>;

const ITEMS = 7u;

@compute @workgroup_size(1)
fn main() {
    draws[ITEMS] = 1u;
    keyed[0] = vec2u(depth_key(grid_to_world(grid.corner + 0.5 * grid_size())), 0u);
}
