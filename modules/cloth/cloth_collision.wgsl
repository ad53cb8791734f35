//! Keeps sheets from passing through themselves and each other. Put it in the stage of `cloth_solver`, after it. Each
//! particle is a sphere, so `radius` should be at least half the distance between particles, and the emitter's
//! `cell_size` twice `radius`.

import geometry;

/// The sheets to collide with.
var<input> others: Reader;
/// Half the distance that two layers keep.
@range(0.0, 0.2) @unit("m") var<input> radius: f32 = 0.02;
/// The Coulomb friction coefficient between layers.
@range(0.0, 2.0) @unit("factor") var<input> friction: f32 = 0.3;

/// As in `cloth_solver`.
var<particle> cloth_home: vec4f;
/// The part of an overlap that a particle undoes in a pass. It can touch several others, and each moves too.
const SHARE = 0.15;

@after(solve_forces, cloth_solver, "it needs the positions that the forces and the cloth lead to")
fn main() {
    // The others are seen as they were at the start of the pass, so this particle must be too.
    let start = select(Particle.position, others[Particle.id].position, others.is_own);
    var push = vec3f();
    var near = others.near(start, 2.0 * radius);
    while others.next(&near) {
        let apart = start - near.position;
        // Particles that were born nearer than two radii keep only that distance.
        let is_same_sheet = others.is_own && near.id / Chain.count == Particle.ribbon_id;
        let at_birth = distance(others[near.id].cloth_home.xyz, Particle.cloth_home.xyz);
        let overlap = max(select(2.0 * radius, min(2.0 * radius, 0.7 * at_birth), is_same_sheet) - length(apart), 0.0);
        let normal = geometry::direction_or(apart, vec3f());
        let sliding = geometry::across(Particle.velocity - others[near.id].velocity, normal) * Engine.dt;
        push += normal * overlap - geometry::limited(sliding, friction * overlap);
    }
    Particle.position += SHARE * push * f32(!Particle.pinned);
}
