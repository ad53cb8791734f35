//! Places a chain along an arc between two points, with optional flickering kinks. In `particle_update`, the chain
//! follows moving end points. Unlike the shape modules, this module sets the position instead of adding to it.

import noise;

/// The position of the root.
@range(-10.0, 10.0) @unit("m") var<input> start: vec3f = vec3f(0.0);
/// The position of the tip.
@range(-10.0, 10.0) @unit("m") var<input> end: vec3f = vec3f(1.0, 0.0, 0.0);
/// The offset of the chain's middle from the straight line.
@range(-10.0, 10.0) @unit("m") var<input> bow: vec3f = vec3f(0.0);
/// How far the kinks deviate from the arc.
@range(0.0, 2.0) @unit("m") var<input> jitter: f32 = 0.0;
/// The number of kinks along the chain.
@range(0.0, 64.0) @unit("count") var<input> kinks: f32 = 8.0;
/// How often the kinks jump to new positions.
@range(0.0, 60.0) @unit("1/s") var<input> flicker: f32 = 12.0;

fn main() {
    let along = Particle.link_order;
    // 0 at both ends, and 1 in the middle.
    let freedom = 4.0 * along * (1.0 - along);
    Particle.position = mix(start, end, along) + bow * freedom;
    if given(jitter) {
        let place = vec3f(along * kinks, 100.0 * chain_random(0x6265616du), 3.1 * (floor(Engine.wrapped_time * flicker) % 1024.0));
        Particle.position += jitter * sqrt(freedom) * noise::fractal(place, 3u);
    }
}
