// Adds a distortion sprite to `bends`. See bend.wgsl.

import bends;
import depth_buffer;
import sprite;

// A pixel can only take blended colour from one that is split too. So the quad gets a margin, which is this
// much wider than the largest shift.
const MARGIN = 1.5;

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Varyings {
    var corner = sprite_vertex(index, instance);
    let center = position_of(corner.slot);
    let reach = clamp(strength_of(corner.slot), -1.0, 1.0) * 2.0 * abs(corner.place.w);
    if !(abs(reach) > 0.0) {
        return clipped_vertex();
    }
    let along = corner.tangent * dot(corner.position - center, corner.tangent);
    let across = corner.position - center - along;
    let growth = (MARGIN * abs(reach) + 3.0 * pixel_at(center)) / vec2f(length(along), length(across));
    corner.position += along * growth.x + across * growth.y;
    corner.clip = to_clip(corner.position);
    corner.place = vec4f(0.5 + (corner.place.xy - 0.5) * (1.0 + growth), corner.place.zw);
    // Distortion has no roughness, metal or glow, so those carry the margin and the largest shift.
    corner.material_params = vec4f(growth, reach, corner.material_params.w);
    return corner;
}

struct Bend {
    @location(0) bend: vec4f,
    @location(1) farthest: vec4f,
}

@fragment
fn fragment(corner: Varyings) -> Bend {
    var plain = corner;
    plain.material_params = vec4f(0.45, 0.0, 0.0, 0.0);
    let surface = surface_at(plain);
    let depth = depth_of(corner.position);
    // From 0 at the sprite's edge to 1 at the margin's.
    let outside = length(max(abs(2.0 * corner.place.xy - 1.0) - 1.0, vec2f()) / corner.material_params.xy);
    // A pixel is shifted only if all of its samples are behind the sprite.
    let gaps = scene_depths(corner.clip.xy) - depth;
    let shows = select(step(0.0, gaps.x), smoothstep(0.0, 1.0, gaps.x / max(corner.material_params.w, 1e-6)), IS_SOFT);
    let reach = corner.material_params.z;
    let pixel = pixel_at(corner.position);
    let tilt = surface.normal - corner.normal * dot(surface.normal, corner.normal);
    let offset = -tilt * reach * shows * saturate(surface.color.a) * f32(outside == 0.0);
    let shift = in_pixels(offset, pixel);
    let at_source = relative_depth(depth_of(corner.position + offset));
    let splits = abs(reach) * corner.color.a > LEAST_SHIFT * pixel && outside < 1.0 && gaps.y >= 0.0;
    let bend = vec4f(shift, abs(at_source - relative_depth(depth)), select(NEAREST, relative_depth(depth), splits));
    return Bend(bend, vec4f(select(NEAREST, at_source, any(abs(shift) > vec2f(LEAST_SHIFT)))));
}
