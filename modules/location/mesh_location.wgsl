//! Adds a random point of a mesh's surface to the position, evenly by area. A chain gets one point for all its particles.

/// An OBJ or glTF file.
var<input> mesh: Mesh;
/// Where the mesh's origin is.
@range(-10.0, 10.0) @unit("m") var<input> center: vec3f = vec3f(0.0);
/// Scales the mesh.
@range(0.0, 10.0) @unit("factor") var<input> scale: f32 = 1.0;
/// Adds this much velocity along the normal.
@range(-5.0, 5.0) @unit("m/s") var<input> speed: f32 = 0.0;

/// Of the surface where it was born.
var<particle> normal: vec3f;

fn main() {
    let point = mesh.point(vec3f(chain_random(0x6d657378u), chain_random(0x6d657379u), chain_random(0x6d65737au)));
    Particle.position += center + point.position * scale;
    Particle.normal = point.normal;
    if given(speed) {
        Particle.velocity += point.normal * speed;
    }
}
