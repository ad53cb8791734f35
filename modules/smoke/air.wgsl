//! The cells that the smoke modules share.
//!
//! The velocity is staggered: each component belongs to the cell's lower face along its axis, not to its middle. That way
//! the flow through every face is known exactly, and the pressure can cancel what piles up.

/// Of the air, in m/s.
var<cell> velocity: vec3f;
/// How thick the smoke is.
var<cell> density: f32;
/// How much warmer it is than the air around.
var<cell> temperature: f32;
/// Bits 0 to 2: the lower faces along x, y and z are walls. Bits 3 to 5: the upper faces are.
var<cell> walls: u32;
/// How quickly air piles out of the cell before the projection, in 1/s.
var<cell> divergence: f32;
/// Scaled so that the difference across a face is the velocity to take away there.
var<cell> pressure: f32;

const X = vec3i(1, 0, 0);
const Y = vec3i(0, 1, 0);
const Z = vec3i(0, 0, 1);

/// 1 for each lower face that air can pass, and 0 for a wall. A 2D grid has walls along z.
fn open_below(walls: u32, resolution: vec3i) -> vec3f {
    return vec3f((vec3u(walls) & vec3u(1u, 2u, 4u)) == vec3u()) * vec3f(resolution > vec3i(1));
}

/// The same for the upper faces.
fn open_above(walls: u32, resolution: vec3i) -> vec3f {
    return open_below(walls >> 3u, resolution);
}

/// The last layer of cells along each axis stands for the still air outside.
fn is_outside(cell: vec3i, resolution: vec3i) -> bool {
    return any((cell == resolution - 1) & (resolution > vec3i(1)));
}
