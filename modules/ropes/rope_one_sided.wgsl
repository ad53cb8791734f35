//! The simplest rope: a child that is too far from its parent is snapped back, and the parent feels nothing.
//! It suits a tentacle that trails behind its root. Each iteration carries a correction one link further.
//! With `accurate_velocity` it gains energy and whips about, so use `drag` instead.

/// Of the whole chain.
@range(0.0, 10.0) @unit("m") var<input> length: f32 = 1.0;

/// For the overlay of stretch, at the root: how long a link should be.
@transient var<particle> rest_length: f32;

@after(solve_forces, "constraints correct the positions that the forces predict")
fn main() {
    let link = length / f32(max(Chain.count - 1u, 1u));
    let away = Particle.position - Parent.position;
    if Parent.exists && !Particle.pinned && length(away) > link {
        Particle.position = Parent.position + normalize(away) * link;
    }
    Particle.rest_length = link;
}
