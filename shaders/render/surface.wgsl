// The fragment shading that all particle renderers share. Each renderer supplies `vertex_at` and
// `finish_surface`.

import encode;
import joints;
import layers;
import maps;
import six_way;

// The keys and items that cull.wgsl has listed, and the strand frames from prepare.wgsl.
@group(2) @binding(2) var<storage> order: array<vec2u>;
@group(2) @binding(3) var<storage> sides: array<vec4f>;
@group(3) @binding(0) var depths: Depth;
@group(3) @binding(1) var bends: texture_2d<f32>;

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
    if IS_GROUPED {
        let range = order[emitter.style.range];
        return select(MISSING, order[min(range.x + nth, range.y - 1u)].y, range.x + nth < range.y);
    }
    return order[nth].y;
}

fn slot_of_corner(corner: Varyings) -> u32 {
    if IS_BY_BIRTH {
        return load_joint(corner.slot).slot;
    }
    return corner.slot;
}

// The direction across the link that a mesh lies on.
fn link_side(slot: u32) -> vec3f {
    if FACING != FACING_CHAIN {
        return vec3f();
    }
    let entries = link_slots(slot) * select(1u, 2u, IS_PIECEWISE);
    return sides[entries.x].xyz + sides[entries.y].xyz;
}

fn material_params_of(slot: u32) -> vec4f {
    return vec4f(roughness_of(slot), metallic_of(slot), glow_of(slot), soft_of(slot));
}

fn eroded(corner: Varyings, alpha: f32) -> f32 {
    if HAS_EROSION {
        let erosion = saturate(erosion_of(slot_of_corner(corner)));
        return saturate((alpha - erosion) / max(1.0 - erosion, 1e-6));
    }
    return alpha;
}

fn textured(corner: Varyings, uv: vec2f) -> vec4f {
    if IS_TEXTURED {
        let texel = texel_of(color_texture, uv);
        return vec4f(texel.rgb / max(texel.a, 1e-4), eroded(corner, texel.a * emitter.style.alpha_scale));
    }
    return vec4f(1.0, 1.0, 1.0, eroded(corner, 1.0));
}

// The direction of the top of a sprite's or a decal's picture.
fn quad_top(corner: Varyings) -> vec3f {
    return cross(corner.normal, corner.tangent) * select(1.0, -1.0, corner.place.w < 0.0);
}

// The directions of a picture's right and top on the surface.
fn picture_axes(corner: Varyings, surface: Surface) -> mat2x3f {
    if IS_SPRITE || IS_DECAL {
        return mat2x3f(surface.tangent, quad_top(corner));
    }
    // The gradients of u and v, from how they and the position change between pixels.
    let across = cross(dpdy(surface.position), surface.normal);
    let down = cross(surface.normal, dpdx(surface.position));
    let handedness = sign(dot(across, dpdx(surface.position)));
    let gradients = mat2x3f(across, down) * transpose(mat2x2f(dpdx(surface.uv), dpdy(surface.uv))) * handedness;
    return mat2x3f(gradients[0] * inverseSqrt(max(dot(gradients[0], gradients[0]), 1e-36)), -gradients[1] * inverseSqrt(max(dot(gradients[1], gradients[1]), 1e-36)));
}

fn with_maps(corner: Varyings, plain: Surface) -> Surface {
    var surface = plain;
    if HAS_NORMAL_MAP {
        let mapped = 2.0 * texel_of(normal_map, surface.uv).xyz - 1.0;
        let tilt = picture_axes(corner, surface) * mapped.xy * emitter.style.normal_scale;
        surface.normal = unit_or(tilt + surface.normal * mapped.z, surface.normal);
    }
    if HAS_EMISSION {
        let own = max(emission_of(slot_of_corner(corner)), vec4f());
        var emitted = own.rgb * own.a * emitter.style.emission;
        if HAS_EMISSION_MAP {
            emitted *= texel_of(emission_map, surface.uv).rgb;
        }
        if IS_EMISSION_PREMULTIPLIED {
            emitted /= max(texel_of(color_texture, surface.uv).a, 1e-4);
        }
        surface.emission += emitted;
    }
    return surface;
}

// A place on a strand lies between two particles.
struct Between {
    slots: vec2u,
    fraction: f32,
}

fn particles_at(corner: Varyings) -> Between {
    if IS_BY_BIRTH {
        return Between(vec2u(load_joint(corner.slot).slot, load_joint(corner.slot + 1u).slot), corner.place.z);
    }
    if IS_ALONG_CHAIN && IS_PIECEWISE {
        return Between(vec2u(select(corner.slot, parent_slot_of(corner.slot), has_link(corner.slot)), corner.slot), corner.place.z);
    }
    let link = select(0u, min(u32(corner.place.z), LINKS - 1u), IS_ALONG_CHAIN);
    return Between(corner.slot + vec2u(link, min(link + 1u, LINKS - 1u)), corner.place.z - f32(link));
}

fn surface_at(corner: Varyings) -> Surface {
    var surface = plain_surface(corner.color.rgb, corner.position, unit_or(corner.normal, -view.forward), corner.material_params.x);
    surface.color.a = select(corner.color.a, 1.0, BLEND == OPAQUE);
    surface.metallic = corner.material_params.y;
    surface.tangent = unit_or(corner.tangent, view.right);
    surface.uv = corner.place.xy;
    surface = finish_surface(corner, surface);
    surface.emission = surface.color.rgb * corner.material_params.z;
    surface = with_maps(corner, surface);
    if HAS_MATERIAL {
        let between = particles_at(corner);
        surface = material(surface, between.slots.x, between.slots.y, between.fraction);
        surface.normal = unit_or(surface.normal, surface.view);
    }
    return surface;
}

fn pixel_of(corner: Varyings) -> vec4f {
    if SHOWS_OVERDRAW {
        return ONE_FRAGMENT;
    }
    var surface = surface_at(corner);
    if LAYER == LIGHT_LAYER {
        surface = Surface(vec4f(vec3f(1.0), surface.color.a), vec3f(), surface.normal, 1.0, 0.0, surface.position, surface.tangent, surface.view, surface.uv);
    }
    var alpha = saturate(surface.color.a);
    if IS_SHADOW && BLEND != OPAQUE {
        return opacity_moments(-log(max(1.0 - alpha, 1e-3)), depth_of(corner.position), abs(corner.place.w));
    }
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
        if HAS_SIX_WAY {
            let axes = mat3x3f(surface.tangent, quad_top(corner), -surface.normal);
            light = lit_six_way(surface, sun, SixWay(axes, texel_of(six_way_a, surface.uv).rgb, texel_of(six_way_b, surface.uv).rgb));
        } else {
            light = lit(surface, sun, TRANSLUCENCY);
        }
    }
    light = clamp(light, vec3f(), vec3f(MAX_RADIANCE));
    var covers = BLEND == ALPHA || IS_OVERLAID;
    if LAYER != COLOR_LAYER {
        // Additive light has normals and motion as far as it is bright.
        if BLEND == ADDITIVE && LAYER != EMISSION_LAYER {
            alpha = saturate(alpha * max(light.r, max(light.g, light.b)));
            covers = true;
        }
        light = layer_value(corner, surface, light);
    }
    if BLEND == OPAQUE {
        return vec4f(encoded(vec4f(light, 1.0)).rgb, select(1.0, alpha, IS_ALPHA_TESTED && IS_MULTISAMPLED));
    }
    if IS_SOFT {
        let gap = depth_from_buffer(textureLoad(depths, vec2i(corner.clip.xy), 0)) - depth_of(corner.position);
        alpha *= smoothstep(0.0, 1.0, gap / max(corner.material_params.w, 1e-6));
    }
    return encoded(vec4f(light, f32(covers)) * alpha);
}
