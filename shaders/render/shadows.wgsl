// How much sunlight reaches a point. The generated `SHADOWS` says whether anything opaque casts
// shadows, and `HAS_OPACITY_MAP` whether anything blended does.

import view;

@group(0) @binding(1) var shadow_map: texture_depth_2d;
@group(0) @binding(2) var shadow_sampler: sampler_comparison;
// For each ray of the sun: the optical depth of what it passes; that times the mean of its height
// toward the sun, and times the mean of the height's square; and the greatest height plus 2.
@group(0) @binding(4) var opacity_map: texture_2d<f32>;
@group(0) @binding(5) var opacity_sampler: sampler;

// As in src/render/views.rs.
const SUN_DISTANCE = 60.0;

fn sun_visibility(position: vec3f, normal: vec3f) -> f32 {
    return past_opaque(position, normal) * past_blended(position);
}

// Shadows fade out toward the edge of the map.
fn faded_at_edge(visibility: f32, place: vec2f) -> f32 {
    return mix(1.0, visibility, saturate(8.0 * (1.0 - max(abs(place.x), abs(place.y)))));
}

// An offset along the normal avoids shadow acne.
fn past_opaque(position: vec3f, normal: vec3f) -> f32 {
    if !SHADOWS {
        return 1.0;
    }
    let lift = view.shadow_texel * (normal * (0.8 + view.scenery.shadow_softness) + view.scenery.sun);
    let clip = view.to_shadow * vec4f(position + lift, 1.0);
    let place = clip.xyz / clip.w;
    let middle = place.xy * vec2f(0.5, -0.5) + 0.5;
    let spoke = vec2f(0.95, 0.4) * view.scenery.shadow_softness / view.shadow_side;
    let across = vec2f(-spoke.y, spoke.x);
    let reaches = textureSampleCompareLevel(shadow_map, shadow_sampler, middle + spoke, place.z)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, middle - spoke, place.z)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, middle + across, place.z)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, middle - across, place.z);
    return faded_at_edge(0.25 * reaches, place.xy);
}

// The radius of the shadowed area.
fn shadow_reach() -> f32 {
    return 0.5 * view.shadow_texel * view.shadow_side;
}

// In radii of the shadowed area, from its middle. `depth` is in metres from the sun's camera.
fn height_toward_sun(depth: f32) -> f32 {
    return SUN_DISTANCE - depth / shadow_reach();
}

// What a ball of smoke adds to the opacity map.
fn opacity_moments(optical_depth: f32, depth: f32, radius: f32) -> vec4f {
    let height = height_toward_sun(depth);
    let spread = radius / shadow_reach();
    // Thin smoke counts as lower, so that the top has no edges.
    let top = height + spread - 2.0 * saturate(1.0 - 20.0 * optical_depth);
    return vec4f(optical_depth * vec3f(1.0, height, height * height + spread * spread / 5.0), top + 2.0);
}

// The smoke along a ray counts as one ball, with the mean and the variance that the map gives.
fn past_blended(position: vec3f) -> f32 {
    if !HAS_OPACITY_MAP {
        return 1.0;
    }
    let clip = view.to_shadow * vec4f(position, 1.0);
    let place = clip.xy / clip.w;
    let sums = textureSampleLevel(opacity_map, opacity_sampler, place * vec2f(0.5, -0.5) + 0.5, 0.0);
    let mean = sums.yz / max(sums.x, 1e-4);
    // A smaller variance is lost in the map's rounding.
    let radius = sqrt(5.0 * max(mean.y - mean.x * mean.x, 1e-3 * mean.x * mean.x + 1e-6));
    let beyond = height_toward_sun(clip.w) - mean.x;
    // The ball may reach past the smoke's top, which would darken the side that faces the sun.
    let below_top = 0.5 * max(1.0 - beyond / max(sums.w - 2.0 - mean.x, 0.25 * radius), 0.0);
    let above = min(1.0 - smoothstep(-radius, radius, beyond), select(1.0, below_top, beyond > 0.0));
    return faded_at_edge(exp(-min(sums.x, 1e3) * above), place);
}
