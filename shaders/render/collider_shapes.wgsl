// Draws a collider of a built-in shape, or a mesh.

import collider;

// Any other shape is a sphere.
const CAPSULE = 1u;
const CYLINDER = 2u;
const TORUS = 3u;
const BOX = 4u;
const PLANE = 5u;

// A round shape is a grid of this many quads around its axis, and as many along its profile.
const QUADS = 40u;

struct Point {
    position: vec3f,
    normal: vec3f,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) @interpolate(perspective, centroid) normal: vec3f,
    // For a plane: the position on it, in metres.
    @location(2) place: vec2f,
}

// The distance from the axis and the height along it, and then the same two for the normal.
fn profile(pose: Pose, row: u32) -> vec4f {
    if non_uniform(collider_style.shape == TORUS, row) {
        let angle = radians(360.0) * f32(row) / f32(QUADS);
        return vec4f(vec2f(pose.radius, 0.0) + pose.length * vec2f(cos(angle), sin(angle)), cos(angle), sin(angle));
    }
    let side = select(-1.0, 1.0, 2u * row > QUADS);
    if non_uniform(collider_style.shape == CYLINDER, row) {
        // The first row is the centre of a cap. The rim is duplicated, because it has two normals.
        let from_end = min(row, QUADS - row);
        return vec4f(select(pose.radius, 0.0, from_end == 0u), side * pose.length / 2.0, select(vec2f(1.0, 0.0), vec2f(0.0, side), from_end < 2u));
    }
    let angle = radians(180.0) * (f32(row - u32(side > 0.0)) / f32(QUADS) - 0.5) + radians(180.0) * f32(row == QUADS) / f32(QUADS);
    let normal = vec2f(cos(angle), sin(angle));
    return vec4f(pose.radius * normal + vec2f(0.0, side * distance(pose.first, pose.second) / 2.0), normal);
}

fn round_point(pose: Pose, index: u32) -> Point {
    let grid = vec2u(index / 6u % QUADS, index / 6u / QUADS) + vec2u(quad_corner(index % 6u) * 0.5 + 0.5);
    let has_ends = collider_style.shape == CAPSULE;
    let axis = direction_or(select(pose.first, pose.second - pose.first, has_ends), UP);
    let angle = radians(360.0) * f32(grid.x) / f32(QUADS);
    let frame = mat2x3f(cos(angle) * across(axis) + sin(angle) * cross(axis, across(axis)), axis);
    let point = profile(pose, grid.y);
    return Point(select(vec3f(), (pose.first + pose.second) / 2.0, has_ends) + frame * point.xy, frame * point.zw);
}

fn box_point(pose: Pose, index: u32) -> Point {
    let normal = vec3f(vec3u(index / 12u) == vec3u(0u, 1u, 2u)) * (f32(index / 6u % 2u) * 2.0 - 1.0);
    let corner = quad_corner(index % 6u);
    return Point((normal + corner.x * normal.yzx + corner.y * normal.zxy) * abs(pose.first) / 2.0, normal);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let pose = own_pose();
    var point: Point;
    var place = vec2f();
    if non_uniform(collider_style.shape < BOX, index) {
        point = round_point(pose, index);
    } else if non_uniform(collider_style.shape == BOX, index) {
        point = box_point(pose, index);
    } else if non_uniform(collider_style.shape == PLANE, index) {
        // The infinite plane is drawn as a patch under the camera. From behind it would hide
        // everything.
        let normal = direction_or(pose.first, UP);
        let frame = mat2x3f(across(normal), cross(normal, across(normal)));
        let eye = to_local(pose, view.eye);
        place = eye * frame + quad_corner(index) * 4.0 * view.focus * f32(dot(eye, normal) > 0.0);
        point = Point(frame * place, normal);
    } else {
        let corner = mesh_vertex(VERTEX_WORDS * index);
        point = Point(corner.position * pose.length, select(corner.normal, -corner.normal, pose.length < 0.0));
    }
    let position = to_world(pose, point.position);
    return Varyings(to_clip(position), position, rotate(pose.rotation, point.normal), place);
}

@fragment
fn fragment(corner: Varyings) -> @location(0) vec4f {
    let footprint = max(fwidth(corner.place), vec2f(1e-9));
    let normal = normalize(corner.normal);
    let is_plane = collider_style.shape == PLANE;
    let tint = select(1.0, 0.25 + 0.12 * grid_lines(corner.place, footprint, 1.0), is_plane);
    let fade = select(1.0, smoothstep(0.0, 1.0, 1.4 - 0.4 * distance(corner.position, view.eye) / view.focus), is_plane);
    // The back faces of an open mesh are visible.
    let shows_inside = dot(normal, normalize(toward_eye(corner.position))) < -0.3;
    return vec4f(shade_collider(tint, corner.position, select(normal, -normal, shows_inside)), 1.0) * fade * view.shows_colliders;
}
