// Draws a mesh instance at each particle, or on each link of a chain.

import mesh_pose;
import mesh_vertex;
import surface;

@group(2) @binding(4) var<storage> vertices: array<u32>;

fn mesh_word(at: u32) -> u32 {
    return vertices[at];
}

// The generated code includes data/skin.wgsl.
fn vertex_of(index: u32, slot: u32, later: f32) -> MeshVertex {
    var corner = mesh_vertex(VERTEX_WORDS * index);
    if IS_SKINNED {
        let skin = emitter.style.skin + u32(slot == MISSING);
        let time = skin_time(skin, select(skin_clock(skin), time_of(slot), HAS_TIME) + later);
        // In place of its position, the vertex has its offset in the skin.
        let posed = posed_vertex(skin, vertices[VERTEX_WORDS * index], time);
        corner.position = posed[0];
        corner.normal = posed[1];
    }
    return corner;
}

fn vertex_at(index: u32, nth: u32) -> Varyings {
    let slot = item_at(nth);
    if !is_drawn(slot) || !has_mesh(slot) {
        return clipped_vertex();
    }
    let pose = mesh_pose(slot, link_side(slot));
    let axes = pose.axes;
    let corner = vertex_of(index, slot, 0.0);
    let position = pose.center + axes * (corner.position * pose.scale);
    // The inverse transpose of the scale, without a division. Its signs keep a mirrored normal outward.
    let stretch = abs(scale_of(slot));
    let normal = axes * (select(corner.normal, -corner.normal, pose.scale < vec3f()) * stretch.yzx * stretch.zxy);
    let place = vec4f(corner.uv * tiling_of(slot), 0.0, 0.0);
    let color = display_color_of(slot) * select(corner.color, vec4f(1.0), IS_OVERLAID);
    var tangent = axes[2];
    if IS_SKINNED && LAYER == MOTION_LAYER {
        // See `moved` in bake/layers.wgsl.
        tangent = axes * ((vertex_of(index, slot, view.frame_seconds).position - corner.position) * pose.scale);
    }
    return Varyings(to_clip(position), color, place, position, unit_or(normal, axes[2]), tangent, material_params_of(slot), slot);
}

fn finish_surface(corner: Varyings, plain: Surface) -> Surface {
    var surface = plain;
    surface.color *= textured(corner, plain.uv);
    // The back faces of an open mesh are visible.
    surface.normal *= select(1.0, -1.0, dot(plain.normal, plain.view) < -0.2);
    return surface;
}
