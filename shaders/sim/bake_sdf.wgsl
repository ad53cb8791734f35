// Bakes a mesh into a grid of signed distances. Each entry point traverses a BVH of the triangles.

struct Grid {
    origin: vec3f,
    cell: f32,
    size: vec3u,
    // The layer of the grid at which this dispatch starts.
    first_layer: u32,
}

// A branch holds its box in `a` and `b` and the sum of its triangles' area vectors in `c`. A leaf
// is the triangle a, b, c.
struct Node {
    a: vec3f,
    // The node that follows this node's subtree. The first child comes right after its parent.
    next: u32,
    b: vec3f,
    c: vec3f,
}

@group(0) @binding(0) var<uniform> grid: Grid;
@group(0) @binding(1) var<storage> nodes: array<Node>;
@group(0) @binding(2) var<storage, read_write> distances: array<f32>;

fn squared(v: vec3f) -> f32 {
    return dot(v, v);
}

// The functions below take corners relative to the point.

fn to_edge(a: vec3f, b: vec3f) -> f32 {
    return squared(a + (b - a) * saturate(dot(-a, b - a) / max(squared(b - a), 1e-30)));
}

fn to_triangle(a: vec3f, b: vec3f, c: vec3f) -> f32 {
    let normal = normalize(cross(b - a, c - a));
    let is_over_face = min(dot(cross(a, b - a), normal), min(dot(cross(b, c - b), normal), dot(cross(c, a - c), normal))) > 0.0;
    let height = dot(a, normal);
    return select(min(to_edge(a, b), min(to_edge(b, c), to_edge(c, a))), height * height, is_over_face);
}

// The squared distance to a leaf's triangle, or to a branch's box.
fn to_node(index: u32, node: Node, p: vec3f) -> f32 {
    if node.next == index + 1u {
        return to_triangle(node.a - p, node.b - p, node.c - p);
    }
    return squared(max(max(node.a - p, p - node.b), vec3f()));
}

fn solid_angle(a: vec3f, b: vec3f, c: vec3f) -> f32 {
    let sizes = vec3f(length(a), length(b), length(c));
    let across = sizes.x * sizes.y * sizes.z + dot(sizes, vec3f(dot(b, c), dot(c, a), dot(a, b)));
    // SwiftShader's `atan2` takes the wrong half plane for -0.
    let volume = dot(a, cross(b, c));
    return select(2.0, -2.0, volume < 0.0) * atan2(abs(volume), select(across, 1e-30, across == 0.0));
}

fn index_of(point: vec3u) -> u32 {
    return (point.z * grid.size.y + point.y) * grid.size.x + point.x;
}

// A narrower workgroup would leave lavapipe with idle lanes, which read zeros and never exit these
// loops.
@compute @workgroup_size(16, 2, 4)
fn measure(@builtin(global_invocation_id) invocation: vec3u) {
    let point = invocation + vec3u(0u, 0u, grid.first_layer);
    if any(point >= grid.size) {
        return;
    }
    let p = grid.origin + vec3f(point) * grid.cell;

    // Descend to the nearer child first. That finds a close triangle, which culls most boxes.
    var index = 0u;
    while nodes[index].next != index + 1u {
        let first = nodes[index + 1u];
        index = select(first.next, index + 1u, to_node(index + 1u, first, p) < to_node(first.next, nodes[first.next], p));
    }
    var best = to_node(index, nodes[index], p);

    for (index = 0u; index < arrayLength(&nodes);) {
        let node = nodes[index];
        let reach = to_node(index, node, p);
        if node.next == index + 1u {
            best = min(best, reach);
        }
        index = select(node.next, index + 1u, reach < best);
    }
    distances[index_of(point)] = sqrt(best);
}

// A point is inside if its generalised winding number is over 1/2. Unlike counting ray crossings,
// this handles holes and self-intersections.
@compute @workgroup_size(16, 2, 4)
fn apply_sign(@builtin(global_invocation_id) invocation: vec3u) {
    let point = invocation + vec3u(0u, 0u, grid.first_layer);
    if any(point >= grid.size) {
        return;
    }
    let p = grid.origin + vec3f(point) * grid.cell;
    var angle = 0.0;
    for (var index = 0u; index < arrayLength(&nodes);) {
        let node = nodes[index];
        let offset = 0.5 * (node.a + node.b) - p;
        if node.next == index + 1u {
            angle += solid_angle(node.a - p, node.b - p, node.c - p);
            index++;
        } else if squared(offset) > 1.5 * squared(node.b - node.a) {
            // Approximate a distant branch by one flat patch.
            angle += dot(node.c, offset) / (squared(offset) * length(offset));
            index = node.next;
        } else {
            index++;
        }
    }
    if abs(angle) > 6.2832 {
        distances[index_of(point)] *= -1.0;
    }
}
