// The fragment shading that all particle renderers share. Each renderer supplies `vertex` and
// `finish_surface`.

import encode;
import joints;
import renderer;

// The keys and items that cull.wgsl has listed, and the strand frames from prepare.wgsl.
@group(2) @binding(2) var<storage> order: array<vec2u>;
@group(2) @binding(3) var<storage> sides: array<vec4f>;
// Premultiplied.
@group(2) @binding(5) var color_texture: texture_2d<f32>;
@group(2) @binding(6) var linear_sampler: sampler;
@group(3) @binding(0) var depths: Depth;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(perspective, centroid) color: vec4f,
    // xy: texture coordinates. z: the distance in links from `slot`, or a sprite's frame. w: the
    // radius of flat geometry.
    // The radius is negative for a mirrored sprite.
    @location(1) place: vec4f,
    @location(2) position: vec3f,
    @location(3) @interpolate(perspective, centroid) normal: vec3f,
    @location(4) tangent: vec3f,
    // `roughness`, `metallic`, `glow` and `soft`.
    @location(5) @interpolate(perspective, centroid) material_params: vec4f,
    // For a ribbon or a tube without `links`, this is the index of a joint instead.
    @location(6) @interpolate(flat) slot: u32,
}

fn clipped_vertex() -> Varyings {
    return Varyings(CLIPPED, vec4f(), vec4f(), vec3f(), vec3f(), vec3f(), vec4f(), 0u);
}

// The nth item in draw order, or MISSING past the last.
fn item_at(nth: u32) -> u32 {
    return order[nth].y;
}

fn slot_of_corner(corner: Varyings) -> u32 {
    if IS_BY_BIRTH {
        return load_joint(corner.slot).slot;
    }
    return corner.slot;
}

fn material_params_of(slot: u32) -> vec4f {
    return vec4f(roughness_of(slot), metallic_of(slot), glow_of(slot), soft_of(slot));
}

fn unpremultiplied(texel: vec4f) -> vec4f {
    return vec4f(texel.rgb / max(texel.a, 1e-4), texel.a);
}

fn textured(uv: vec2f) -> vec4f {
    if IS_TEXTURED {
        return unpremultiplied(textureSample(color_texture, linear_sampler, uv));
    }
    return vec4f(1.0);
}

fn surface_at(corner: Varyings) -> Surface {
    var surface = plain_surface(corner.color.rgb, corner.position, unit_or(corner.normal, -view.forward), corner.material_params.x);
    surface.color.a = select(corner.color.a, 1.0, BLEND == OPAQUE);
    surface.metallic = corner.material_params.y;
    surface.tangent = unit_or(corner.tangent, view.right);
    surface.uv = corner.place.xy;
    surface = finish_surface(corner, surface);
    surface.emission = surface.color.rgb * corner.material_params.z;
    if HAS_MATERIAL {
        if IS_BY_BIRTH {
            surface = material(surface, load_joint(corner.slot).slot, load_joint(corner.slot + 1u).slot, corner.place.z);
        } else if IS_ALONG_CHAIN && IS_PIECEWISE {
            let parent = select(corner.slot, parent_slot_of(corner.slot), has_link(corner.slot));
            surface = material(surface, parent, corner.slot, corner.place.z);
        } else {
            let link = select(0u, min(u32(corner.place.z), LINKS - 1u), IS_ALONG_CHAIN);
            surface = material(surface, corner.slot + link, corner.slot + min(link + 1u, LINKS - 1u), corner.place.z - f32(link));
        }
        surface.normal = unit_or(surface.normal, surface.view);
    }
    return surface;
}

fn pixel_of(corner: Varyings) -> vec4f {
    if SHOWS_OVERDRAW {
        return ONE_FRAGMENT;
    }
    let surface = surface_at(corner);
    var alpha = saturate(surface.color.a);
    if IS_ALPHA_TESTED {
        // Sharpen the edge to one pixel. With multisampling, alpha becomes coverage.
        alpha = saturate((alpha - 0.5) / max(fwidth(alpha), 1e-4) + 0.5001);
        if alpha < select(0.5, 0.1, IS_MULTISAMPLED) {
            discard;
        }
    }
    var light = surface.color.rgb + surface.emission;
    if IS_LIT {
        // Flat geometry faces the sun in the shadow pass. Offset the lookup, or it would shadow
        // itself.
        let sun = sun_visibility(surface.position + view.scenery.sun * abs(corner.place.w), surface.normal);
        light = lit(surface, sun, TRANSLUCENCY);
    }
    light = clamp(light, vec3f(), vec3f(MAX_RADIANCE));
    if BLEND == OPAQUE {
        return vec4f(encoded(vec4f(light, 1.0)).rgb, select(1.0, alpha, IS_ALPHA_TESTED && IS_MULTISAMPLED));
    }
    if IS_SOFT {
        let gap = depth_from_buffer(textureLoad(depths, vec2i(corner.clip.xy), 0)) - depth_of(corner.position);
        alpha *= smoothstep(0.0, 1.0, gap / max(corner.material_params.w, 1e-6));
    }
    return encoded(vec4f(light, f32(BLEND == ALPHA || IS_OVERLAID)) * alpha);
}
