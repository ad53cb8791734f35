// Lights a surface with the sun and the sky. The generated `SHADOWS` says whether anything casts
// shadows.

import view;

@group(0) @binding(1) var shadow_map: texture_depth_2d;
@group(0) @binding(2) var shadow_sampler: sampler_comparison;

// What a material reads and writes.
struct Surface {
    color: vec4f,
    emission: vec3f,
    normal: vec3f,
    roughness: f32,
    metallic: f32,
    position: vec3f,
    tangent: vec3f,
    // Toward the camera.
    view: vec3f,
    uv: vec2f,
}

// The largest value that the float image can hold.
const MAX_RADIANCE = 60000.0;

fn plain_surface(color: vec3f, position: vec3f, normal: vec3f, roughness: f32) -> Surface {
    return Surface(vec4f(color, 1.0), vec3f(), normal, roughness, 0.0, position, vec3f(), normalize(toward_eye(position)), vec2f());
}

// The fraction of sunlight that reaches a point. An offset along the normal avoids shadow acne.
fn sun_visibility(position: vec3f, normal: vec3f) -> f32 {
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
    // Shadows fade out toward the edge of the map.
    return mix(1.0, 0.25 * reaches, saturate(8.0 * (1.0 - max(abs(place.x), abs(place.y)))));
}

fn fresnel(f0: vec3f, grazing: f32, cosine: f32) -> vec3f {
    let edge = 1.0 - saturate(cosine);
    return mix(f0, max(f0, vec3f(grazing)), edge * edge * edge * edge * edge);
}

// GGX, times pi, since a white surface that faces a sun of 1 has a brightness of 1 here.
fn specular(surface: Surface, f0: vec3f) -> vec3f {
    let halfway = normalize(view.scenery.sun + surface.view + 1e-9);
    let spread = max(surface.roughness * surface.roughness, 0.02);
    let facing = saturate(dot(surface.normal, halfway));
    let peak = spread / (1.0 + facing * facing * (spread * spread - 1.0));
    let turn = dot(view.scenery.sun, halfway);
    return fresnel(f0, 1.0, turn) * peak * peak * 0.25 / max(turn * turn, 0.1);
}

// The sky's reflection: bright above and dim below. Smoother surfaces show a sharper horizon.
fn reflected_sky(surface: Surface) -> vec3f {
    let height = reflect(-surface.view, surface.normal).y;
    let blur = 0.08 + surface.roughness;
    return mix(view.scenery.bounce, view.scenery.ambient * (2.2 - height), smoothstep(-blur, blur, height));
}

// `sun` is the sun's visibility. `translucency` is the fraction that shines through from behind.
fn lit(surface: Surface, sun: f32, translucency: f32) -> vec3f {
    let metallic = saturate(surface.metallic);
    let matte = surface.color.rgb * (1.0 - metallic);
    let f0 = mix(vec3f(0.04), surface.color.rgb, metallic);
    let slant = dot(surface.normal, view.scenery.sun);
    let direct = matte * max(slant, translucency * (0.5 - 0.5 * slant)) + specular(surface, f0) * saturate(slant);
    let sky = mix(view.scenery.bounce, view.scenery.ambient, surface.normal.y * 0.5 + 0.5);
    let mirrored = fresnel(f0, 1.0 - surface.roughness, dot(surface.normal, surface.view)) * reflected_sky(surface);
    return view.scenery.sunlight * sun * direct + matte * sky + mirrored + surface.emission;
}
