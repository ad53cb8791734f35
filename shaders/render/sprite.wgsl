// A quad for each particle: a disc, unless it has a texture.

import quad;

const POINT_PIXELS = 4.0;
// A smaller sprite would flicker between pixels, so it grows and fades instead.
const SMALLEST_PIXELS = 2.5;
const SMALL_PIXELS = 6.0;

fn sprite_vertex(index: u32, instance: u32) -> Varyings {
    let nth = instance * emitter.style.batch + index / 4u;
    let slot = item_at(nth);
    if slot == MISSING {
        return clipped_vertex();
    }
    let center = position_of(slot);
    let pixel = pixel_at(center);
    let size = select(abs(size_of(slot)), POINT_PIXELS * view.supersampling * pixel, IS_POINTS);
    if size == 0.0 || !is_drawn(slot) {
        return clipped_vertex();
    }
    let axes = rolled(sprite_axes(slot, center), select(rotation_of(slot), 0.0, HAS_STRETCH));
    let streak = vec2f(0.0, abs(stretch_of(slot) * dot(across_view(velocity_of(slot), center), axes[1])));
    let wanted = size * abs(scale_of(slot).xy) + streak;
    let sides = max(wanted, vec2f(select(SMALLEST_PIXELS, 1.0, BLEND == OPAQUE) * pixel));

    // A small disc costs more in triangles than in pixels. So one triangle encloses it, and the
    // other is degenerate.
    let is_small = !HAS_MAPS && !HAS_MATERIAL && !IS_DISTORTION && max(sides.x, sides.y) < SMALL_PIXELS * pixel;
    let around = vec2f(f32(index & 1u), f32((index >> 1u) & ~index & 1u)) * (1.0 + sqrt(0.5));
    let uv = select(vec2f(vec2u(index & 1u, (index >> 1u) & 1u)), around, is_small);
    let mirror = select(vec2f(1.0), vec2f(-1.0), scale_of(slot).xy < vec2f());
    let spread = (uv - 0.5) * sides * mirror;
    let position = center + spread.x * axes[0] - spread.y * axes[1];
    var color = display_color_of(slot);
    color.a = saturate(color.a) * select(wanted.x * wanted.y / (sides.x * sides.y), 1.0, IS_OVERLAID);
    // A hard-edged disc has no flipbook frame, so that component holds its size in pixels.
    let place = vec4f(uv, select(sides.x / pixel, looped_frame(slot), HAS_MAPS), 0.5 * size * mirror.x * mirror.y);
    return Varyings(to_clip(position), color, place, position, axes[2], axes[0] * mirror.x, material_params_of(slot), slot);
}

fn finish_surface(corner: Varyings, flat: Surface) -> Surface {
    var surface = flat;
    let offset = (2.0 * flat.uv - 1.0) * vec2f(1.0, -1.0);
    if HAS_MAPS {
        enter_flipbook(flat.uv, mat2x2f(dpdx(flat.uv), dpdy(flat.uv)), corner.place.z);
    }
    surface.color *= quad_picture(corner, flat.uv, select(corner.place.z, 64.0, HAS_MAPS));
    if FACING == FACING_ORIENTATION && !IS_DISTORTION {
        surface.normal *= select(1.0, -1.0, dot(flat.normal, flat.view) < 0.0);
    } else if (IS_LIT || HAS_MATERIAL || IS_DISTORTION || LAYER == NORMAL_LAYER) && !HAS_NORMAL_MAP && !HAS_SIX_WAY {
        // Shade the disc as a sphere.
        let bulge = sqrt(max(1.0 - dot(offset, offset), 0.02));
        surface.normal = normalize(mat3x3f(flat.tangent, quad_top(corner), flat.normal) * vec3f(offset, bulge));
    }
    return surface;
}
