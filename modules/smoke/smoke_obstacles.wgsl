//! Turns the colliders into walls for the air, and lets moving colliders push the air.
//! Put it in a stage over a grid, before `smoke_divergence`.

import air;

/// The smoke grid. By default, the grid that the stage runs over.
var<input> grid: Grid;

@after(smoke_source, smoke_advect, smoke_buoyancy, smoke_vorticity, "a wall has the last word on the velocity at its face")
fn main() {
    let size = grid.cell_size;
    let gap = scene_distance(Cell.position);
    Cell.walls = 0u;
    if gap < size {
        // A face is a wall if the cell on either side of it is inside a collider.
        for (var face = 0u; face < 6u; face++) {
            let toward = grid.axes * vec3f(vec3u(face % 3u) == vec3u(0u, 1u, 2u)) * select(-size, size, face >= 3u);
            Cell.walls |= u32(min(gap, scene_distance(Cell.position + toward)) < 0.0) << face;
        }
        Cell.velocity = mix(scene_velocity(Cell.position) * grid.axes, Cell.velocity, air::open_below(Cell.walls, vec3i(2)));
        Cell.density *= f32(gap >= 0.0);
        Cell.temperature *= f32(gap >= 0.0);
    }
}
