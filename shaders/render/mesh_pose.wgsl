// Where the mesh of one particle is.

import renderer;

struct MeshPose {
    center: vec3f,
    axes: mat3x3f,
    // Along each of the axes, from the file's units to metres.
    scale: vec3f,
}

// Axes whose z points forward, and whose y stays near `up`.
fn look_axes(forward: vec3f, up: vec3f) -> mat3x3f {
    let z = unit_or(forward, vec3f(0.0, 0.0, 1.0));
    let x = unit_or(cross(up, z), vec3f(1.0, 0.0, 0.0));
    return mat3x3f(x, cross(z, x), z);
}

// Whether the particle has the mesh of this draw. A chain has one link fewer than it has particles.
fn has_mesh(slot: u32) -> bool {
    if HAS_SEVERAL_MESHES && mesh_index_of(slot) % emitter.style.meshes != emitter.style.mesh {
        return false;
    }
    return FACING != FACING_CHAIN || select(slot % LINKS != LINKS - 1u, has_link(slot), IS_PIECEWISE);
}

// `side` is the direction across a link, for meshes on a chain.
fn mesh_pose(slot: u32, side: vec3f) -> MeshPose {
    var center = position_of(slot);
    var size = size_of(slot);
    var axes = axes_of(orientation_of(slot));
    if FACING == FACING_CAMERA {
        axes = look_axes(frame.camera_position - center, vec3f(0.0, 1.0, 0.0));
    } else if FACING == FACING_VELOCITY {
        axes = look_axes(heading_of(slot), vec3f(0.0, 1.0, 0.0));
    } else if FACING == FACING_CHAIN {
        let ends = link_slots(slot);
        let link = position_of(ends.y) - position_of(ends.x);
        center = position_of(ends.x) + 0.5 * link;
        size = select(length(link), size, HAS_SIZE);
        // Every second link is turned by a right angle, so that they interlock.
        axes = rolled(look_axes(link, side), radians(90.0) * f32(ends.x % LINKS % 2u));
    }
    return MeshPose(center, rolled(axes, rotation_of(slot)), scale_of(slot) * size / emitter.style.unit);
}
