//! Declares each kind of thing, and calls a library.

import halves;

/// Share of the heat that is lost in a second.
@range(0.0, 10.0) @unit("1/s") var<input> cooling: f32 = 0.5;
var<input> limit: f32 = 0.1;

struct Past { steps: u32, flags: array<bool, 2>, turn: mat2x2f }

var<particle> heat: f32 = 0.0;
var<particle> past: Past;
@transient var<particle> speed: f32;
var<event> glowing;

fn add(total: ptr<private, f32>, amount: f32) {
    *total += amount * Engine.dt;
}

@before(solve_forces, "the wind is a force")
fn main() {
    Particle.speed = length(Particle.velocity);
    add(&Particle.heat, Particle.speed - halves::half(cooling) * Particle.heat);
    Particle.force += User.wind * particle_random(0);
    Particle.past.steps++;
    Particle.past.flags = array(given(cooling), given(limit));
    Particle.past.turn[1] = vec2f(Engine.time, Emitter.age);
    assert(Particle.heat >= 0.0);
    debug_point(Particle.position, Particle.color);
    if Particle.heat > limit {
        emit(glowing);
    }
}
