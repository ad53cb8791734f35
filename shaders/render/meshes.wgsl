// Draws a mesh instance at each particle, or on each link of a chain.

import fragment;
import mesh_pose;
import mesh_vertex;

@group(2) @binding(4) var<storage> vertices: array<u32>;

fn mesh_word(at: u32) -> u32 {
    return vertices[at];
}

// The generated code includes data/skin.wgsl.
fn vertex_of(index: u32, slot: u32) -> MeshVertex {
    var corner = mesh_vertex(VERTEX_WORDS * index);
    if IS_SKINNED {
        let skin = emitter.style.skin + u32(slot == MISSING);
        let time = select(skin_clock(skin), skin_time(skin, time_of(slot)), HAS_TIME);
        // In place of its position, the vertex has its offset in the skin.
        let posed = posed_vertex(skin, vertices[VERTEX_WORDS * index], time);
        corner.position = posed[0];
        corner.normal = posed[1];
    }
    return corner;
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) nth: u32) -> Varyings {
    let slot = item_at(nth);
    if !is_drawn(slot) || !has_mesh(slot) {
        return clipped_vertex();
    }
    var side = vec3f();
    if FACING == FACING_CHAIN {
        let entries = link_slots(slot) * select(1u, 2u, IS_PIECEWISE);
        side = sides[entries.x].xyz + sides[entries.y].xyz;
    }
    let pose = mesh_pose(slot, side);
    let axes = pose.axes;
    let corner = vertex_of(index, slot);
    let position = pose.center + axes * (corner.position * pose.scale);
    // The inverse transpose of the scale, without a division. Its signs keep a mirrored normal outward.
    let stretch = abs(scale_of(slot));
    let normal = axes * (select(corner.normal, -corner.normal, pose.scale < vec3f()) * stretch.yzx * stretch.zxy);
    let place = vec4f(corner.uv * tiling_of(slot), 0.0, 0.0);
    let color = display_color_of(slot) * select(corner.color, vec4f(1.0), IS_OVERLAID);
    return Varyings(to_clip(position), color, place, position, unit_or(normal, axes[2]), axes[2], material_params_of(slot), slot);
}

fn finish_surface(corner: Varyings, plain: Surface) -> Surface {
    var surface = plain;
    surface.color *= textured(corner, plain.uv);
    // The back faces of an open mesh are visible.
    surface.normal *= select(1.0, -1.0, dot(plain.normal, plain.view) < -0.2);
    return surface;
}
