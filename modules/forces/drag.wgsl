//! Slows particles in proportion to their speed, whatever their mass. It is stable at any strength.
//!
//! Under a steady acceleration `a`, the terminal speed is `a × dt / (1 - exp(-drag × dt))`. That is above `a / drag` by
//! about `a × dt / 2`, so it depends on the step rate.

/// Speed decays as exp(-drag × seconds).
@range(0.0, 10.0) @unit("1/s") var<input> drag: f32 = 1.0;

fn main() {
    // Speed and drag force both decay during the step. `mean` is their average, as a fraction of the initial value.
    let decay = drag * Engine.dt;
    let mean = select((1.0 - exp(-decay)) / decay, 1.0 - decay * (0.5 - decay / 6.0), abs(decay) < 0.02);
    Particle.force -= drag * mean * Particle.mass * Particle.velocity;
}
