//! Integrates the forces added so far, by semi-implicit Euler: velocity first, then position.

@after(gravity, drag, curl_noise, "a force that is added after the forces are solved moves nothing")
fn main() {
    if !Particle.pinned {
        Particle.velocity += Particle.force * (Engine.dt / Particle.mass);
        Particle.position += Particle.velocity * Engine.dt;
    }
}
