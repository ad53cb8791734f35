// A fullscreen triangle and its source image, shared by the post-processing passes.

import view;

@group(1) @binding(0) var source: texture_2d<f32>;
@group(1) @binding(1) var linear_sampler: sampler;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let clip = fullscreen_vertex(index);
    return Varyings(clip, clip.xy * vec2f(0.5, -0.5) + 0.5);
}

// Additive blending can overflow the float image. Clamp it, so the blur does not spread infinity.
fn finite(light: vec4f) -> vec4f {
    return select(vec4f(60000.0), max(light, vec4f()), light < vec4f(60000.0));
}

// The mean of four samples, each offset by `texels` source texels on both axes.
fn blurred(uv: vec2f, texels: f32) -> vec3f {
    let reach = texels / vec2f(textureDimensions(source));
    let other = vec2f(reach.x, -reach.y);
    let sum = textureSampleLevel(source, linear_sampler, uv + reach, 0.0) + textureSampleLevel(source, linear_sampler, uv - reach, 0.0)
        + textureSampleLevel(source, linear_sampler, uv + other, 0.0) + textureSampleLevel(source, linear_sampler, uv - other, 0.0);
    return finite(0.25 * sum).rgb;
}
