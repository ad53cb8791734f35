// A quad for each particle: a disc, unless it has a texture.

import surface;

const POINT_PIXELS = 4.0;
// A smaller sprite would flicker between pixels, so it grows and fades instead.
const SMALLEST_PIXELS = 2.5;
const SMALL_PIXELS = 6.0;

fn sprite_axes(slot: u32) -> mat3x3f {
    if FACING == FACING_ORIENTATION {
        return axes_of(orientation_of(slot));
    }
    var up = view.up;
    if FACING == FACING_VELOCITY {
        let velocity = velocity_of(slot);
        up = unit_or(velocity - view.forward * dot(velocity, view.forward), up);
    }
    return mat3x3f(cross(view.forward, up), up, -view.forward);
}

fn sprite_vertex(index: u32, instance: u32) -> Varyings {
    let nth = instance * emitter.style.batch + index / 4u;
    let slot = item_at(nth);
    let center = position_of(slot);
    let pixel = depth_of(center) * view.pixel;
    let size = select(abs(size_of(slot)), POINT_PIXELS * pixel, IS_POINTS);
    if nth >= state[emitter.count] || size == 0.0 || !is_drawn(slot) {
        return clipped_vertex();
    }
    let axes = rolled(sprite_axes(slot), select(rotation_of(slot), 0.0, HAS_STRETCH));
    let streak = vec2f(0.0, abs(stretch_of(slot) * dot(velocity_of(slot), axes[1])));
    let wanted = size * abs(scale_of(slot).xy) + streak;
    let sides = max(wanted, vec2f(select(SMALLEST_PIXELS, 1.0, BLEND == OPAQUE) * pixel));

    // A small disc costs more in triangles than in pixels. So one triangle encloses it, and the
    // other is degenerate.
    let is_small = !IS_TEXTURED && !HAS_MATERIAL && max(sides.x, sides.y) < SMALL_PIXELS * pixel;
    let around = vec2f(f32(index & 1u), f32((index >> 1u) & ~index & 1u)) * (1.0 + sqrt(0.5));
    let uv = select(vec2f(vec2u(index & 1u, (index >> 1u) & 1u)), around, is_small);
    let spread = (uv - 0.5) * sides;
    let position = center + spread.x * axes[0] - spread.y * axes[1];
    var color = display_color_of(slot);
    color.a = saturate(color.a) * select(wanted.x * wanted.y / (sides.x * sides.y), 1.0, IS_OVERLAID);
    // A hard-edged disc has no flipbook frame, so that component holds its size in pixels.
    let place = vec4f(uv, select(sides.x / pixel, frame_of(slot), IS_TEXTURED), 0.5 * size);
    return Varyings(to_clip(position), color, place, position, axes[2], axes[0], material_params_of(slot), slot);
}

fn frame_texel(uv: vec2f, frame: u32) -> vec4f {
    let cell = vec2u(frame % emitter.style.frames.x, frame / emitter.style.frames.x % emitter.style.frames.y);
    // Inset by half a texel, so the neighbouring flipbook frame does not bleed in.
    let margin = min(0.5 * vec2f(emitter.style.frames) / vec2f(textureDimensions(color_texture)), vec2f(0.5));
    let frames = vec2f(emitter.style.frames);
    let inside = (vec2f(cell) + clamp(uv, margin, 1.0 - margin)) / frames;
    return textureSampleGrad(color_texture, linear_sampler, inside, dpdx(uv) / frames, dpdy(uv) / frames);
}

fn finish_surface(corner: Varyings, flat: Surface) -> Surface {
    var surface = flat;
    let offset = (2.0 * flat.uv - 1.0) * vec2f(1.0, -1.0);
    if IS_TEXTURED {
        let frame = max(corner.place.z, 0.0);
        surface.color *= unpremultiplied(mix(frame_texel(flat.uv, u32(frame)), frame_texel(flat.uv, u32(frame) + 1u), fract(frame)));
    } else if BLEND == OPAQUE || IS_POINTS || IS_OVERLAID {
        surface.color.a *= saturate((1.0 - length(offset)) * 0.5 * corner.place.z + 0.25);
    } else {
        surface.color.a *= smoothstep(0.0, 0.75, 1.0 - length(offset));
    }
    if FACING == FACING_ORIENTATION {
        surface.normal *= select(1.0, -1.0, dot(flat.normal, flat.view) < 0.0);
    } else if IS_LIT || HAS_MATERIAL {
        // Shade the disc as a sphere.
        let bulge = sqrt(max(1.0 - dot(offset, offset), 0.02));
        surface.normal = normalize(mat3x3f(flat.tangent, cross(flat.normal, flat.tangent), flat.normal) * vec3f(offset, bulge));
    }
    return surface;
}
