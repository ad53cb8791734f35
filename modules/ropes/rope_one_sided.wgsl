//! The simplest rope solver. A child that is too far from its parent is moved back, and the parent is not affected. It
//! suits a tentacle that trails behind its root. Each iteration carries a correction one link further. With
//! `accurate_velocity` the rope gains energy and whips around, so use `drag` instead.

/// The length of the whole chain.
@range(0.0, 10.0) @unit("m") var<input> length: f32 = 1.0;

/// The rest length of one link. The `link_stretch` overlay reads it from the root.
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
