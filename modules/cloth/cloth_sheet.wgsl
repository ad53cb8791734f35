//! Lays out a chain as a flat sheet, row by row, and shares a mass among its particles. The emitter needs `columns`.

import cloth_grid;

/// The position of the first particle.
@range(-10.0, 10.0) @unit("m") var<input> corner: vec3f = vec3f(0.0);
/// From the first particle to the last one of its row.
@range(-10.0, 10.0) @unit("m") var<input> along: vec3f = vec3f(1.0, 0.0, 0.0);
/// From the first row to the last.
@range(-10.0, 10.0) @unit("m") var<input> down: vec3f = vec3f(0.0, -1.0, 0.0);
/// The mass of a square metre.
@range(0.0, 2.0) @unit("kg/m²") var<input> density: f32 = 0.2;

fn main() {
    let uv = vec2f(cloth_grid::own_cell()) / vec2f(max(cloth_grid::SIZE - 1, vec2i(1)));
    Particle.position += corner + uv.x * along + uv.y * down;
    Particle.mass = max(density * length(cross(along, down)) / f32(Chain.count), 1e-9);
}
