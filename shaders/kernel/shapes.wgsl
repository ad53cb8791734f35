// The scene's signed distance field. Each shape returns its outward normal and distance in its
// local frame. The generated `nearest` takes the union of the scene's colliders.

import faults;
import poses;

@group(0) @binding(7) var<uniform> scene: Scene;

struct Nearest {
    surface: vec4f,
    collider: u32,
}

const NOTHING_NEAR = Nearest(vec4f(0.0, 1.0, 0.0, 1e9), 0u);

fn pl_fn_scene_surface(p: vec3f) -> vec4f {
    return nearest(p).surface;
}

fn pl_fn_scene_distance(p: vec3f) -> f32 {
    return nearest(p).surface.w;
}

fn pl_fn_scene_normal(p: vec3f) -> vec3f {
    return nearest(p).surface.xyz;
}

fn pl_fn_scene_velocity(p: vec3f) -> vec3f {
    // A host's depth buffer has no index, and counts as standing still.
    let index = nearest(p).collider;
    let collider = scene.colliders[select(index, 0u, index == MISSING)];
    let now = collider.now;
    let before = collider.before;
    let local = to_local(now, p);
    var moved = now.center - before.center + rotate(now.rotation, local) - rotate(before.rotation, local);
    // A capsule's ends can move independently of its pose.
    if collider.is_capsule != 0u {
        moved += rotate(now.rotation, mix(now.first - before.first, now.second - before.second, fraction_along(now, local)));
    }
    return select(moved * frame.step_rate, vec3f(), index == MISSING);
}

// A collider's pose is interpolated across the substeps.
fn pose_in_substep(collider: Collider) -> Pose {
    let now = collider.now;
    let before = collider.before;
    let back = 1.0 - f32(substep + 1u) / f32(params.substeps);
    let turned = select(before.rotation, -before.rotation, dot(before.rotation, now.rotation) < 0.0);
    return Pose(
        now.center + (before.center - now.center) * back,
        now.radius + (before.radius - now.radius) * back,
        normalize(mix(now.rotation, turned, back)),
        now.first + (before.first - now.first) * back,
        now.length + (before.length - now.length) * back,
        now.second + (before.second - now.second) * back,
    );
}

fn closer(best: Nearest, collider: u32, pose: Pose, local: vec4f) -> Nearest {
    // The first collider in the file wins a tie. NaN is tested by its bits, because of fast math.
    let is_closer = local.w < best.surface.w || (local.w == best.surface.w && collider < best.collider);
    let wins = is_closer && !is_non_finite(local.w);
    return Nearest(select(best.surface, vec4f(rotate(pose.rotation, local.xyz), local.w), wins), select(best.collider, collider, wins));
}

fn sphere_shape(pose: Pose, p: vec3f) -> vec4f {
    return vec4f(direction_or(p, UP), length(p) - pose.radius);
}

fn plane_shape(pose: Pose, p: vec3f) -> vec4f {
    let normal = direction_or(pose.first, UP);
    return vec4f(normal, dot(p, normal));
}

fn fraction_along(pose: Pose, p: vec3f) -> f32 {
    let spine = pose.second - pose.first;
    return saturate(dot(p - pose.first, spine) / max(dot(spine, spine), 1e-30));
}

fn capsule_shape(pose: Pose, p: vec3f) -> vec4f {
    let away = p - mix(pose.first, pose.second, fraction_along(pose, p));
    return vec4f(direction_or(away, across(direction_or(pose.second - pose.first, UP))), length(away) - pose.radius);
}

// The distance to a box corner. `beyond` is the signed distance to each face, negative inside.
fn corner_shape(beyond: vec3f) -> vec4f {
    let outside = max(beyond, vec3f());
    let least_deep = max(beyond.x, max(beyond.y, beyond.z));
    let face = select(select(vec3f(0.0, 0.0, 1.0), vec3f(1.0, 0.0, 0.0), beyond.x == least_deep), UP, beyond.y == least_deep);
    return vec4f(direction_or(outside, face), length(outside) + min(least_deep, 0.0));
}

fn box_shape(pose: Pose, p: vec3f) -> vec4f {
    return corner_shape(abs(p) - abs(pose.first) / 2.0) * vec4f(select(vec3f(1.0), vec3f(-1.0), p < vec3f()), 1.0);
}

fn cylinder_shape(pose: Pose, p: vec3f) -> vec4f {
    let axis = direction_or(pose.first, UP);
    let height = dot(p, axis);
    let radial = p - axis * height;
    let rim = corner_shape(vec3f(length(radial) - pose.radius, abs(height) - pose.length / 2.0, -1e9));
    return vec4f(direction_or(radial, across(axis)) * rim.x + select(axis, -axis, height < 0.0) * rim.y, rim.w);
}

fn torus_shape(pose: Pose, p: vec3f) -> vec4f {
    let axis = direction_or(pose.first, UP);
    let away = p - pose.radius * direction_or(p - axis * dot(p, axis), across(axis));
    return vec4f(direction_or(away, axis), length(away) - pose.length);
}

// The four corner values of a cell's lower or upper z face.
fn sdf_cell_face(at: u32, size: vec3u) -> vec4f {
    return bitcast<vec4f>(vec4u(assets[at], assets[at + 1u], assets[at + size.x], assets[at + size.x + 1u]));
}

fn mesh_shape(collider: Collider, pose: Pose, p: vec3f) -> vec4f {
    let mirror = select(1.0, -1.0, pose.length < 0.0);
    let scale = max(abs(pose.length), 1e-9);
    let size = collider.grid_size;
    let wanted = (mirror * p / scale - collider.grid_origin) / collider.grid_cell;
    let place = clamp(wanted, vec3f(), vec3f(size - 1u));
    let cell = min(vec3u(place), size - 2u);
    let t = place - vec3f(cell);
    let at = collider.grid_start + (cell.z * size.y + cell.y) * size.x + cell.x;
    let low = sdf_cell_face(at, size);
    let high = sdf_cell_face(at + size.x * size.y, size);

    let face = mix(low, high, t.z);
    let edge = mix(face.xy, face.zw, t.y);
    let rise = mix((high - low).xy, (high - low).zw, t.y);
    let slope = vec3f(edge.y - edge.x, mix(face.z - face.x, face.w - face.y, t.x), mix(rise.x, rise.y, t.x));
    var surface = vec4f(direction_or(slope, UP), mix(edge.x, edge.y, t.x));
    if any(wanted != place) {
        // Outside the grid, measure to the mesh point that is nearest to the grid's boundary.
        let away = (wanted - place) * collider.grid_cell + surface.xyz * surface.w;
        surface = vec4f(direction_or(away, UP), length(away));
    }
    return vec4f(mirror * surface.xyz, surface.w * scale - pose.radius);
}

// A user's function gives no normal, so it is estimated from samples at the corners of a small
// tetrahedron.
fn probe_point(p: vec3f, corner: u32) -> vec3f {
    return p + tetrahedron()[corner] * max(1e-3, 1e-5 * length(p));
}

fn tetrahedron() -> mat4x3f {
    return mat4x3f(1.0, 1.0, 1.0, 1.0, -1.0, -1.0, -1.0, 1.0, -1.0, -1.0, -1.0, 1.0);
}

fn sampled_shape(at_point: f32, at_corners: vec4f) -> vec4f {
    return vec4f(direction_or(tetrahedron() * (at_corners - at_point), UP), at_point);
}
