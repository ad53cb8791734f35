//! Pulls each particle toward the neighbours that are too far away.

const LINK = 0.16;

@transient var<particle> rest_length: f32;

fn pull(neighbour: vec3f) -> vec3f {
    let toward = neighbour - Particle.position;
    return normalize(toward) * max(length(toward) - LINK, 0.0);
}

fn main() {
    Particle.rest_length = LINK;
    if Parent.exists && Child.exists {
        Particle.position += pull(Parent.position) + pull(Child.position);
    }
}
