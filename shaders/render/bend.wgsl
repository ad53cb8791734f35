// Bends what has been drawn so far, as `bends` says. See split.wgsl.

import depth_buffer;
import split;

@group(1) @binding(0) var depths: Depth;
@group(1) @binding(1) var bends: texture_2d<f32>;
@group(2) @binding(0) var behind: texture_2d<f32>;

struct FragmentOutput {
    @location(0) color: vec4f,
    @builtin(sample_mask) samples: u32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return at_near_plane(fullscreen_vertex(index), IS_DEPTH_REVERSED);
}

// A bit for each sample of a pixel that shows nothing opaque in front of the distortion there.
fn samples_behind(pixel: vec2f, bend: vec4f) -> u32 {
    var samples = 0u;
    for (var sample = 0u; sample < SAMPLES; sample++) {
        samples |= u32(scene_depth(pixel, sample) >= view.focus * (1.0 + bend.w / max(bend.z, 1e-4))) << sample;
    }
    return samples;
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> FragmentOutput {
    let own = bend_at(pixel.xy);
    var sum = vec4f();
    var taken = 0.0;
    // Bilinear filtering, which leaves out the texels that hold anything from the front.
    let place = clamp(pixel.xy + own.xy, vec2f(0.5), view.size - 0.5) - 0.5;
    let is_shifted = any(abs(own.xy) > vec2f(0.004));
    for (var corner = 0u; corner < 4u && is_shifted; corner++) {
        let side = vec2f(vec2u(corner % 2u, corner / 2u));
        let texel = min(floor(place) + side + 0.5, view.size - 0.5);
        let weights = mix(1.0 - fract(place), fract(place), side);
        let there = bend_at(texel);
        let is_behind = there.z >= FULL_WEIGHT && countOneBits(samples_behind(texel, there)) == SAMPLES;
        let weight = weights.x * weights.y * f32(is_behind);
        sum += weight * textureLoad(behind, vec2i(texel), 0);
        taken += weight;
    }
    if taken < 0.01 {
        discard;
    }
    return FragmentOutput(sum / taken, samples_behind(pixel.xy, own));
}
