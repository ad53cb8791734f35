// Lights a surface with the sun, the sky and the particles' lights.

import point_lights;
import shadows;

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

fn fresnel(f0: vec3f, grazing: f32, cosine: f32) -> vec3f {
    let edge = 1.0 - saturate(cosine);
    return mix(f0, max(f0, vec3f(grazing)), edge * edge * edge * edge * edge);
}

// GGX, times pi, since a white surface that faces a sun of 1 has a brightness of 1 here.
fn specular(surface: Surface, f0: vec3f, toward: vec3f) -> vec3f {
    let halfway = normalize(toward + surface.view + 1e-9);
    let spread = max(surface.roughness * surface.roughness, 0.02);
    let facing = saturate(dot(surface.normal, halfway));
    let peak = spread / (1.0 + facing * facing * (spread * spread - 1.0));
    let turn = dot(toward, halfway);
    return fresnel(f0, 1.0, turn) * peak * peak * 0.25 / max(turn * turn, 0.1);
}

// The sky's reflection: bright above and dim below. Smoother surfaces show a sharper horizon.
fn reflected_sky(surface: Surface) -> vec3f {
    let height = reflect(-surface.view, surface.normal).y;
    let blur = 0.08 + surface.roughness;
    return mix(view.scenery.bounce, view.scenery.ambient * (2.2 - height), smoothstep(-blur, blur, height));
}

// The share of the light from one direction that goes on to the camera.
fn reflected(surface: Surface, matte: vec3f, f0: vec3f, toward: vec3f, translucency: f32) -> vec3f {
    let slant = dot(surface.normal, toward);
    return matte * max(slant, translucency * (0.5 - 0.5 * slant)) + specular(surface, f0, toward) * saturate(slant);
}

fn sky_light(normal: vec3f) -> vec3f {
    return mix(view.scenery.bounce, view.scenery.ambient, normal.y * 0.5 + 0.5);
}

// `sun` is the sun's visibility. `translucency` is the fraction that shines through from behind.
fn lit(surface: Surface, sun: f32, translucency: f32) -> vec3f {
    let metallic = saturate(surface.metallic);
    let matte = surface.color.rgb * (1.0 - metallic);
    let f0 = mix(vec3f(0.04), surface.color.rgb, metallic);
    var direct = view.scenery.sunlight * sun * reflected(surface, matte, f0, view.scenery.sun, translucency);
    if HAS_LIGHTS {
        var nearby = lights_near(surface.position);
        while has_light(nearby) {
            let light = next_light(&nearby, surface.position);
            direct += light.color * reflected(surface, matte, f0, light.toward, translucency);
        }
    }
    let mirrored = fresnel(f0, 1.0 - surface.roughness, dot(surface.normal, surface.view)) * reflected_sky(surface);
    return direct + matte * sky_light(surface.normal) + mirrored + surface.emission;
}
