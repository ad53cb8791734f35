//! A bounding volume hierarchy of a mesh, in the layout that `shaders/sim/bake_sdf.wgsl` traverses.

use glam::Vec3;

use super::{Mesh, Triangle, area_vector, bounds_of};

/// Nodes lie in depth-first order, so a node's first child follows it.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Node {
    /// A branch's lowest corner, highest corner and area vector; or a leaf's triangle.
    a: Vec3,
    /// The node that follows this node's subtree.
    next: u32,
    b: Vec3,
    padding_b: u32,
    c: Vec3,
    padding_c: u32,
}

impl Mesh {
    pub fn bvh(&self) -> Vec<Node> {
        let mut nodes = Vec::with_capacity(2 * self.triangles.len());
        add(&mut self.triangles.clone(), &mut nodes);
        nodes
    }
}

fn add(triangles: &mut [Triangle], nodes: &mut Vec<Node>) {
    let next = (nodes.len() + 2 * triangles.len() - 1) as u32;
    let node = |[a, b, c]: [Vec3; 3]| Node {
        a,
        next,
        b,
        padding_b: 0,
        c,
        padding_c: 0,
    };
    if let [triangle] = triangles {
        return nodes.push(node(*triangle));
    }
    let [low, high] = bounds_of(triangles);
    nodes.push(node([
        low,
        high,
        triangles.iter().map(area_vector).sum::<Vec3>() / 2.0,
    ]));
    let (axis, half) = ((high - low).max_position(), triangles.len() / 2);
    let middle = |[a, b, c]: &Triangle| a[axis] + b[axis] + c[axis];
    triangles.select_nth_unstable_by(half, |one, other| middle(one).total_cmp(&middle(other)));
    let (first, second) = triangles.split_at_mut(half);
    add(first, nodes);
    add(second, nodes);
}
