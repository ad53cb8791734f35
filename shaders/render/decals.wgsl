// Draws the back faces of each decal's box, and paints the opaque surfaces that lie inside it.

import decal_pose;
import depth_buffer;
import quad;

struct DecalVaryings {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) color: vec4f,
    // The box's centre and the flipbook's frame.
    @location(1) @interpolate(flat) center: vec4f,
    // The box's sides, which are negative if mirrored, and `max_angle` in radians.
    @location(2) @interpolate(flat) sides: vec4f,
    @location(3) @interpolate(flat) right: vec3f,
    @location(4) @interpolate(flat) normal: vec3f,
    @location(5) @interpolate(flat) material_params: vec4f,
    @location(6) @interpolate(flat) slot: u32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) nth: u32) -> DecalVaryings {
    let slot = item_at(nth);
    let axes = decal_axes(slot);
    let center = position_of(slot);
    let sides = abs(size_of(slot)) * scale_of(slot);
    let clip = at_near_plane(to_clip(center + axes * (0.5 * abs(sides) * cube_corner(index, false))), IS_DEPTH_REVERSED);
    var color = display_color_of(slot);
    color.a = saturate(color.a) * select(decal_fade(slot), 1.0, IS_OVERLAID);
    let max_angle = radians(clamp(max_angle_of(slot), 1.0, 180.0));
    return DecalVaryings(clip, color, vec4f(center, looped_frame(slot)), vec4f(sides, max_angle), axes[0], axes[2], material_params_of(slot), slot);
}

// What `finish_surface` needs of the painted point. Derivatives would jump at the edges of objects.
var<private> painted_normal: vec3f;
var<private> uv_per_pixel: vec2f;

fn finish_surface(corner: Varyings, flat: Surface) -> Surface {
    var surface = flat;
    if HAS_MAPS {
        enter_flipbook(flat.uv, mat2x2f(uv_per_pixel.x, 0.0, 0.0, uv_per_pixel.y), corner.place.z);
    }
    surface.color *= quad_picture(corner, flat.uv, 1.0 / uv_per_pixel.x);
    surface.normal = painted_normal;
    return surface;
}

// It runs for each sample, since those at an object's edge lie on different surfaces.
@fragment
fn fragment(decal: DecalVaryings, @builtin(sample_index) sample: u32) -> @location(0) vec4f {
    let point = opaque_point(floor(decal.clip.xy) + 0.5, sample, HAS_GROUND);
    let local = (point.position - decal.center.xyz) * mat3x3f(decal.right, cross(decal.normal, decal.right), decal.normal) / decal.sides.xyz;
    if !SHOWS_OVERDRAW && !(point.exists && all(abs(local) <= vec3f(0.5))) {
        discard;
    }
    painted_normal = point.normal;
    let slant = max(abs(dot(point.normal, normalize(toward_eye(point.position)))), 0.05);
    uv_per_pixel = pixel_at(point.position) * inverseSqrt(slant) / abs(decal.sides.xy);

    let angle = acos(clamp(dot(point.normal, decal.normal), -1.0, 1.0));
    let shown = (1.0 - smoothstep(0.6, 1.0, angle / decal.sides.w)) * (1.0 - smoothstep(0.35, 0.5, abs(local.z)));
    let color = vec4f(decal.color.rgb, decal.color.a * shown * select(1.0, ground_share(view.scenery, point.position), point.is_ground));
    // As for a sprite, the sign of the radius says whether the picture is mirrored.
    let place = vec4f(0.5 + local.xy * vec2f(1.0, -1.0), decal.center.w, 1e-6 * sign(decal.sides.x * decal.sides.y));
    let right = decal.right * sign(decal.sides.x);
    return pixel_of(Varyings(decal.clip, color, place, point.position, decal.normal, right, decal.material_params, decal.slot));
}
