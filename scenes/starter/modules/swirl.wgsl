//! Swirls particles around the vertical axis.
// A module is plain WGSL with a `main`. To see how a standard one works, try `plunge eject gravity`.

/// An input, which the scene can set. This comment is its tooltip, and `@range` gives the range of its slider.
@range(-20.0, 20.0) @unit("1/s²") var<input> strength: f32 = 1.0;

/// An attribute of your own. Choose it under "Colour by" in the window to see it.
var<particle> travelled: f32;

fn main() {
    let around = cross(vec3f(0.0, 1.0, 0.0), Particle.position);
    Particle.force += Particle.mass * strength * around;
    Particle.travelled += length(Particle.velocity) * Engine.dt;
}
