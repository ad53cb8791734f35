//! Lays a chain along an arc between two points, with flickering kinks if asked. In `particle_update` it follows moving ends.
//! Unlike the shapes, it sets the position.

import noise;

/// Where the root goes.
@range(-10.0, 10.0) @unit("m") var<input> start: vec3f = vec3f(0.0);
/// Where the tip goes.
@range(-10.0, 10.0) @unit("m") var<input> end: vec3f = vec3f(1.0, 0.0, 0.0);
/// How far the middle is from the straight line.
@range(-10.0, 10.0) @unit("m") var<input> bow: vec3f = vec3f(0.0);
/// How far the kinks stray.
@range(0.0, 2.0) @unit("m") var<input> jitter: f32 = 0.0;
/// How many fit along it.
@range(0.0, 64.0) @unit("count") var<input> kinks: f32 = 8.0;
/// How often they jump to new places.
@range(0.0, 60.0) @unit("1/s") var<input> flicker: f32 = 12.0;

fn main() {
    let along = Particle.link_order;
    // 0 at both ends, and 1 in the middle.
    let freedom = 4.0 * along * (1.0 - along);
    Particle.position = mix(start, end, along) + bow * freedom;
    if given(jitter) {
        let place = vec3f(along * kinks, 100.0 * chain_random(0x6265616du), 3.1 * (floor(Engine.time * flicker) % 1024.0));
        Particle.position += jitter * sqrt(freedom) * noise::fractal(place, 3u);
    }
}
