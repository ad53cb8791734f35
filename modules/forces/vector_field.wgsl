//! Accelerates particles along a vector field. Particles outside the field's bounds are not affected.

/// The name of one of the scene's data sources, or an FGA file.
var<input> field: Field;
/// Where the field's origin is.
@range(-10.0, 10.0) @unit("m") @point var<input> center: vec3f = vec3f(0.0);
/// Scales the field's bounds. Unreal's files are in centimetres, and need 0.01.
@range(0.0, 10.0) @unit("factor") var<input> scale: f32 = 1.0;
/// The acceleration for a vector of length 1.
@range(-50.0, 50.0) @unit("m/s²") var<input> strength: f32 = 1.0;
/// Whether z is up in the file, as in Unreal. If so, the file's y and z are swapped.
var<input> z_up: bool = false;

fn main() {
    let mirror = select(1.0, -1.0, scale < 0.0);
    let offset = mirror * (Particle.position - center) / max(abs(scale), 1e-9);
    let place = select(offset, offset.xzy, z_up);
    if all(place >= field.low) && all(place <= field.high) {
        let push = mirror * field.at(place);
        Particle.force += Particle.mass * strength * select(push, push.xzy, z_up);
    }
}
