//! Keeps a particle at the point of an animated mesh where `posed_location` or `mesh_location` put it, and gives it the
//! surface's velocity. The mesh follows the emitter's transform. Of a chain, only the root sticks, and is pinned.

import quaternion;

/// The same as in `posed_location`, as are `center` and `scale`.
var<input> mesh: Mesh;
/// Where the mesh's origin is.
@range(-10.0, 10.0) @unit("m") var<input> center: vec3f = vec3f(0.0);
/// Scales the mesh.
@range(0.0, 10.0) @unit("factor") var<input> scale: f32 = 1.0;
/// The distance from the surface, along its normal.
@range(-0.5, 0.5) @unit("m") var<input> offset: f32 = 0.0;
/// Once this is false, the particle flies off with the velocity that it has.
var<input> sticks: bool = true;

/// The surface normal at the particle's point.
@direction var<particle> normal: vec3f;
/// What `.point` and `.posed` take to give that point.
var<particle> mesh_choice: vec3f;

@after(solve_forces, "sticking is a constraint, and has to undo what the forces did")
fn main() {
    if Particle.id % Engine.links > 0u {
        return;
    }
    if Engine.links > 1u {
        Particle.pinned = sticks;
    }
    if !sticks {
        return;
    }
    if all(Particle.mesh_choice == vec3f()) {
        // The point that `mesh_location` takes.
        Particle.mesh_choice = vec3f(chain_random(0x6d657378u), chain_random(0x6d657379u), chain_random(0x6d65737au));
    }
    let point = mesh.posed(Particle.mesh_choice);
    let normal = select(point.normal, -point.normal, scale < 0.0);
    let place = center + point.position * scale + normal * offset;
    Particle.position = place;
    Particle.velocity = point.velocity * scale;
    Particle.normal = normal;
    // A local particle is carried by its space.
    if !Engine.is_local {
        let now = quaternion::rotate(Emitter.orientation, place * Emitter.scale);
        let before = quaternion::rotate(Emitter.previous_orientation, place * Emitter.scale);
        Particle.position = Emitter.position + now;
        Particle.velocity = quaternion::rotate(Emitter.orientation, Particle.velocity * Emitter.scale) + Emitter.velocity + (now - before) * Engine.step_rate;
        Particle.normal = quaternion::rotate(Emitter.orientation, normal * sign(Emitter.scale));
    }
}
