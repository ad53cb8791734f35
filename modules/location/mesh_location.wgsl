//! Adds a random point on a mesh's surface to the position, uniformly by area. All particles of a chain get the same
//! point.

/// The name of one of the scene's data sources, an OBJ or glTF file, or a built-in shape.
var<input> mesh: Mesh;
/// Where the mesh's origin is.
@range(-10.0, 10.0) @unit("m") var<input> center: vec3f = vec3f(0.0);
/// Scales the mesh.
@range(0.0, 10.0) @unit("factor") var<input> scale: f32 = 1.0;
/// Adds this much velocity along the normal.
@range(-5.0, 5.0) @unit("m/s") var<input> speed: f32 = 0.0;
/// Whether the particle takes the mesh's colour at that point.
var<input> inherit_color: bool = false;

/// The surface normal at the point where the particle was born.
@direction var<particle> normal: vec3f;
/// The texture coordinates at that point.
var<particle> uv: vec2f;

fn main() {
    let point = mesh.point(vec3f(chain_random(0x6d657378u), chain_random(0x6d657379u), chain_random(0x6d65737au)));
    Particle.position += center + point.position * scale;
    Particle.normal = select(point.normal, -point.normal, scale < 0.0);
    Particle.uv = point.uv;
    if given(inherit_color) {
        Particle.color = select(Particle.color, point.color, inherit_color);
    }
    if given(speed) {
        Particle.velocity += Particle.normal * speed;
    }
}
