// Inputs that follow an instance. It changes no particle.

@point var<input> center: vec3f = vec3f(0, 1, 0);
@direction var<input> axis: vec3f = vec3f(0, 1, 0);
@transient var<particle> height: f32;

fn main() {
    Particle.height = dot(Particle.position - center, axis);
}
