// What a particle's fragment adds to the maps that a bake makes beside the colour.

import layer_names;

// For each slot, three texels: the rows of the transform from this frame's pose to the next one's, less
// the identity. It acts on offsets from the particle.
@group(2) @binding(12) var moves: texture_2d<f32>;

fn move_of(slot: u32, point: vec3f) -> vec3f {
    let width = textureDimensions(moves).x;
    let first = vec2u(3u * slot % width, 3u * slot / width);
    let rows = mat3x4f(textureLoad(moves, first, 0), textureLoad(moves, first + vec2u(1u, 0u), 0), textureLoad(moves, first + vec2u(2u, 0u), 0));
    return vec4f(point - position_of(slot), 1.0) * rows;
}

// Where a point of the surface is in the next frame. A trail and a decal stay where they are.
fn moved(corner: Varyings) -> vec3f {
    if IS_TRAIL || IS_DECAL {
        return corner.position;
    }
    let between = particles_at(corner);
    let carried = mix(move_of(between.slots.x, corner.position), move_of(between.slots.y, corner.position), select(0.0, between.fraction, IS_ALONG_CHAIN));
    // An animated mesh passes the move of its skin in place of a tangent.
    return corner.position + carried + select(vec3f(), corner.tangent, IS_SKINNED);
}

// `light` is what the colour layer shows.
fn layer_value(corner: Varyings, surface: Surface, light: vec3f) -> vec3f {
    if LAYER == ALBEDO_LAYER {
        return surface.color.rgb;
    } else if LAYER == EMISSION_LAYER {
        return select(surface.emission, light, BLEND == ADDITIVE);
    } else if LAYER == NORMAL_LAYER && HAS_SIX_WAY {
        // Toward the light that brightens it most.
        let lean = texel_of(six_way_a, surface.uv).rgb - texel_of(six_way_b, surface.uv).rgb;
        let axes = mat3x3f(surface.tangent, quad_top(corner), surface.normal);
        return in_view_axes(axes * normalize(vec3f(lean.xy, max(-lean.z, 0.1))));
    } else if LAYER == NORMAL_LAYER {
        return in_view_axes(surface.normal);
    } else if LAYER == MOTION_LAYER {
        return motion_in_view(corner.position, moved(corner));
    }
    return light;
}
