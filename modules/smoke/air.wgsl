//! The cell attributes that the smoke modules share.
//!
//! The velocity is staggered (a MAC grid): each component is stored at the cell's lower face along that axis, not at
//! the cell's centre. So the flow through every face is known exactly, and the pressure can cancel the divergence.

/// The velocity of the air along the grid's axes, in m/s.
var<cell> velocity: vec3f;
/// How thick the smoke is.
var<cell> density: f32;
/// How much warmer the cell is than the ambient air.
var<cell> temperature: f32;
/// Bits 0 to 2 are set if the lower faces along x, y and z are walls. Bits 3 to 5 are for the upper faces.
var<cell> walls: u32;
/// The net outflow of air from the cell before the projection, in 1/s.
var<cell> divergence: f32;
/// Scaled so that the pressure difference across a face equals the velocity to subtract at that face.
var<cell> pressure: f32;

const X = vec3i(1, 0, 0);
const Y = vec3i(0, 1, 0);
const Z = vec3i(0, 0, 1);

/// 1 for each lower face that air can pass through, and 0 for a wall. A 2D grid has walls along z.
fn open_below(walls: u32, resolution: vec3i) -> vec3f {
    return vec3f((vec3u(walls) & vec3u(1u, 2u, 4u)) == vec3u()) * vec3f(resolution > vec3i(1));
}

/// Like `open_below`, for the upper faces.
fn open_above(walls: u32, resolution: vec3i) -> vec3f {
    return open_below(walls >> 3u, resolution);
}

/// The last layer of cells along each axis represents the still air outside the grid.
fn is_outside(cell: vec3i, resolution: vec3i) -> bool {
    return any((cell == resolution - 1) & (resolution > vec3i(1)));
}
