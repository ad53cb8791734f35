// Draws a mesh instance at each particle, or on each link of a chain.

import fragment;
import mesh_vertex;

@group(2) @binding(4) var<storage> vertices: array<u32>;

fn mesh_word(at: u32) -> u32 {
    return vertices[at];
}

// A look-at basis: z points along `forward`, and y stays near `up`.
fn looking(forward: vec3f, up: vec3f) -> mat3x3f {
    let z = unit_or(forward, vec3f(0.0, 0.0, 1.0));
    let x = unit_or(cross(up, z), vec3f(1.0, 0.0, 0.0));
    return mat3x3f(x, cross(z, x), z);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) nth: u32) -> Varyings {
    let slot = item_at(nth);
    if !is_drawn(slot) || (FACING == FACING_CHAIN && slot % LINKS == LINKS - 1u) {
        return clipped_vertex();
    }
    var center = position_of(slot);
    var size = size_of(slot);
    var axes = axes_of(orientation_of(slot));
    if FACING == FACING_CAMERA {
        axes = looking(frame.camera_position - center, vec3f(0.0, 1.0, 0.0));
    } else if FACING == FACING_VELOCITY {
        axes = looking(velocity_of(slot), vec3f(0.0, 1.0, 0.0));
    } else if FACING == FACING_CHAIN {
        let link = position_of(slot + 1u) - center;
        center += 0.5 * link;
        size = select(length(link), size, HAS_SIZE);
        // Every other link is rolled by 90 degrees, so the links interlock.
        axes = rolled(looking(link, sides[slot].xyz + sides[slot + 1u].xyz), radians(90.0) * f32(slot % LINKS % 2u));
    }
    axes = rolled(axes, rotation_of(slot));
    let scale = scale_of(slot);
    let corner = mesh_vertex(VERTEX_WORDS * index);
    let position = center + axes * (corner.position * scale * size / emitter.style.unit);
    let normal = axes * (corner.normal * scale.yzx * scale.zxy);
    let place = vec4f(corner.uv * tiling_of(slot), 0.0, 0.0);
    let color = display_color_of(slot) * select(corner.color, vec4f(1.0), IS_OVERLAID);
    return Varyings(to_clip(position), color, place, position, unit_or(normal, axes[2]), axes[2], material_params_of(slot), slot);
}

fn finish_surface(corner: Varyings, plain: Surface) -> Surface {
    var surface = plain;
    surface.color *= textured(plain.uv);
    // The back faces of an open mesh are visible.
    surface.normal *= select(1.0, -1.0, dot(plain.normal, plain.view) < -0.2);
    return surface;
}
