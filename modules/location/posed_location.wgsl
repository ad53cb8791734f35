//! Like `mesh_location`, but on an animated mesh in its present pose. The particle takes the surface's velocity, and
//! `stick_to_mesh` can keep it at its point.

/// The name of one of the scene's data sources, or a glTF file.
var<input> mesh: Mesh;
/// Where the mesh's origin is.
@range(-10.0, 10.0) @unit("m") var<input> center: vec3f = vec3f(0.0);
/// Scales the mesh.
@range(0.0, 10.0) @unit("factor") var<input> scale: f32 = 1.0;
/// Adds this much velocity along the normal.
@range(-5.0, 5.0) @unit("m/s") var<input> speed: f32 = 0.0;
/// The share of the surface's velocity that the particle takes.
@range(0.0, 1.0) @unit("share") var<input> inherit_velocity: f32 = 1.0;
/// Whether the particle takes the mesh's colour at that point.
var<input> inherit_color: bool = false;

/// The surface normal at the point where the particle was born.
@direction var<particle> normal: vec3f;
/// The texture coordinates at that point.
var<particle> uv: vec2f;
/// What `.point` and `.posed` take to give that point again.
var<particle> mesh_choice: vec3f;

fn main() {
    Particle.mesh_choice = vec3f(chain_random(0x6d657378u), chain_random(0x6d657379u), chain_random(0x6d65737au));
    let point = mesh.posed(Particle.mesh_choice);
    Particle.position += center + point.position * scale;
    Particle.normal = select(point.normal, -point.normal, scale < 0.0);
    Particle.uv = point.uv;
    Particle.velocity += point.velocity * (scale * inherit_velocity) + Particle.normal * speed;
    if given(inherit_color) {
        Particle.color = select(Particle.color, point.color, inherit_color);
    }
}
