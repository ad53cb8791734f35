// Writes where each listed particle is drawn, as `DrawnPose` in src/render/geometry_reader.rs.

import mesh_pose;
import texels;

const TEXELS = 6u;

fn pose_of(slot: u32) -> MeshPose {
    if IS_MESH {
        return mesh_pose(slot, link_side(slot));
    }
    if !IS_SPRITE {
        return MeshPose(position_of(slot), axes_of(vec4f(0.0, 0.0, 0.0, 1.0)), vec3f(1.0));
    }
    let axes = rolled(sprite_axes(slot, position_of(slot)), select(rotation_of(slot), 0.0, HAS_STRETCH));
    return MeshPose(position_of(slot), axes, vec3f(size_of(slot) * scale_of(slot).xy, 1.0));
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Texel {
    let nth = index / TEXELS;
    let slot = slot_in(item_at(nth / emitter.style.particles_per_item), nth % emitter.style.particles_per_item);
    let pose = pose_of(slot);
    var texels = array(
        bitcast<vec4u>(vec4f(pose.axes[0] * pose.scale.x, 0.0)),
        bitcast<vec4u>(vec4f(pose.axes[1] * pose.scale.y, 0.0)),
        bitcast<vec4u>(vec4f(pose.axes[2] * pose.scale.z, 0.0)),
        vec4u(bitcast<vec3u>(pose.center), slot),
        bitcast<vec4u>(display_color_of(slot)),
        vec4u(id_of(slot), instance_number(), u32(is_drawn(slot) && (!IS_MESH || has_mesh(slot))), 0u),
    );
    return texel_at(index, texels[index % TEXELS]);
}
