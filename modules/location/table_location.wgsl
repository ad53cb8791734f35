//! Adds the `position` from one row of a table or a point cloud. Each particle or chain takes the next row; after the
//! last row comes the first again.

/// The name of one of the scene's data sources, or a CSV, TSV or PLY file.
var<input> table: Table;
/// Where the table's origin is.
@range(-10.0, 10.0) @unit("m") var<input> center: vec3f = vec3f(0.0);
/// Scales the positions.
@range(0.0, 10.0) @unit("factor") var<input> scale: f32 = 1.0;

/// The index of the particle's row. Use it to read other columns.
var<particle> row: u32;

fn main() {
    Particle.row = Particle.id / Engine.links % max(table.count, 1u);
    Particle.position += center + table[Particle.row].position * scale;
}
