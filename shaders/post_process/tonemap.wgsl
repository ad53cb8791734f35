// The last post-processing pass: applies bloom, exposure, vignette and tone mapping.

import fullscreen;

@group(1) @binding(2) var bloom: texture_2d<f32>;

// A filmic curve: soft toe, mid-grey almost unchanged, long shoulder. Very bright colours
// desaturate toward white.
fn filmic(light: vec3f) -> vec3f {
    let spill = 0.012 * max(max(light.r, max(light.g, light.b)) - 1.5, 0.0);
    let exposed = light + spill;
    return 1.0 - exp(-1.6 * exposed * (exposed + 0.05) / (exposed + 0.1));
}

@fragment
fn fragment(corner: Varyings) -> @location(0) vec4f {
    let sharp = finite(textureLoad(source, vec2i(corner.clip.xy), 0));
    let from_middle = 2.0 * corner.uv - 1.0;
    let gain = view.scenery.exposure * (1.0 - view.scenery.vignette * smoothstep(0.1, 2.0, dot(from_middle, from_middle)));
    let light = gain * mix(sharp.rgb, textureSampleLevel(bloom, linear_sampler, corner.uv, 0.0).rgb, view.scenery.bloom);
    let color = select(saturate(light), filmic(light), view.scenery.filmic != 0.0);
    // Dither by less than one 8-bit step, to hide banding in dark gradients.
    let grain = (pixel_noise(corner.clip.xy) - 0.5) * 0.0075 * sqrt(color);
    return vec4f(color + grain, saturate(sharp.a));
}
