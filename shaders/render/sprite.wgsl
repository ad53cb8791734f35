// A quad for each particle: a disc, unless it has a texture.

import surface;

const POINT_PIXELS = 4.0;
// A smaller sprite would flicker between pixels, so it grows and fades instead.
const SMALLEST_PIXELS = 2.5;
const SMALL_PIXELS = 6.0;

fn sprite_axes(slot: u32, center: vec3f) -> mat3x3f {
    if FACING == FACING_ORIENTATION {
        return axes_of(orientation_of(slot));
    }
    var up = view.up;
    if FACING == FACING_VELOCITY {
        up = unit_or(across_view(heading_of(slot), center), up);
    }
    return mat3x3f(cross(view.forward, up), up, -view.forward);
}

fn sprite_vertex(index: u32, instance: u32) -> Varyings {
    let nth = instance * emitter.style.batch + index / 4u;
    let slot = item_at(nth);
    if slot == MISSING {
        return clipped_vertex();
    }
    let center = position_of(slot);
    let pixel = pixel_at(center);
    let size = select(abs(size_of(slot)), POINT_PIXELS * pixel, IS_POINTS);
    if size == 0.0 || !is_drawn(slot) {
        return clipped_vertex();
    }
    let axes = rolled(sprite_axes(slot, center), select(rotation_of(slot), 0.0, HAS_STRETCH));
    let streak = vec2f(0.0, abs(stretch_of(slot) * dot(across_view(velocity_of(slot), center), axes[1])));
    let wanted = size * abs(scale_of(slot).xy) + streak;
    let sides = max(wanted, vec2f(select(SMALLEST_PIXELS, 1.0, BLEND == OPAQUE) * pixel));

    // A small disc costs more in triangles than in pixels. So one triangle encloses it, and the
    // other is degenerate.
    let is_small = !IS_TEXTURED && !HAS_MATERIAL && max(sides.x, sides.y) < SMALL_PIXELS * pixel;
    let around = vec2f(f32(index & 1u), f32((index >> 1u) & ~index & 1u)) * (1.0 + sqrt(0.5));
    let uv = select(vec2f(vec2u(index & 1u, (index >> 1u) & 1u)), around, is_small);
    let mirror = select(vec2f(1.0), vec2f(-1.0), scale_of(slot).xy < vec2f());
    let spread = (uv - 0.5) * sides * mirror;
    let position = center + spread.x * axes[0] - spread.y * axes[1];
    var color = display_color_of(slot);
    color.a = saturate(color.a) * select(wanted.x * wanted.y / (sides.x * sides.y), 1.0, IS_OVERLAID);
    // A hard-edged disc has no flipbook frame, so that component holds its size in pixels.
    let place = vec4f(uv, select(sides.x / pixel, looped_frame(slot), IS_TEXTURED), 0.5 * size * mirror.x * mirror.y);
    return Varyings(to_clip(position), color, place, position, axes[2], axes[0] * mirror.x, material_params_of(slot), slot);
}

// The frame, within the flipbook's count. It is negative while the last frame blends into the first.
fn looped_frame(slot: u32) -> f32 {
    let cells = f32(emitter.style.frames.x * emitter.style.frames.y);
    let count = select(cells, min(floor(frame_count_of(slot)), cells), frame_count_of(slot) >= 1.0);
    let frame = max(frame_of(slot), 0.0);
    let looped = floor(frame) - count * floor((floor(frame) + 0.5) / count);
    return select(looped + fract(frame), -1.0 - looped - fract(frame), looped == count - 1.0);
}

// Each level of the texture keeps the frames apart, so a sample only has to stay half a texel inside.
fn frame_texel(uv: vec2f, frame: u32, level: f32) -> vec4f {
    let frames = emitter.style.frames;
    let cell = vec2u(frame % frames.x, frame / frames.x);
    let margin = min(0.5 * exp2(ceil(level)) * vec2f(frames) / vec2f(textureDimensions(color_texture)), vec2f(0.5));
    return textureSampleLevel(color_texture, linear_sampler, (vec2f(cell) + clamp(uv, margin, 1.0 - margin)) / vec2f(frames), level);
}

fn flipbook_texel(uv: vec2f, looped: f32) -> vec4f {
    let texels = vec2f(textureDimensions(color_texture)) / vec2f(emitter.style.frames);
    let footprint = max(length(dpdx(uv) * texels), length(dpdy(uv) * texels));
    let level = min(log2(max(footprint, 1.0)), f32(textureNumLevels(color_texture) - 1u));
    // Interpolation can leave a whole number a little short.
    let is_last = looped < -0.5;
    let frame = select(looped, -1.0 - looped, is_last);
    let current = u32(frame + 1e-4);
    let next = select(current + 1u, 0u, is_last);
    return mix(frame_texel(uv, current, level), frame_texel(uv, next, level), saturate(frame - f32(current)));
}

fn finish_surface(corner: Varyings, flat: Surface) -> Surface {
    var surface = flat;
    let offset = (2.0 * flat.uv - 1.0) * vec2f(1.0, -1.0);
    if IS_TEXTURED {
        surface.color *= unpremultiplied(flipbook_texel(flat.uv, corner.place.z));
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
        let bitangent = cross(flat.normal, flat.tangent) * select(1.0, -1.0, corner.place.w < 0.0);
        surface.normal = normalize(mat3x3f(flat.tangent, bitangent, flat.normal) * vec3f(offset, bulge));
    }
    return surface;
}
