// Measures the box around what one renderer draws, for the automatic camera.
// The generated code also defines the corners MESH_LOW and MESH_HIGH of the mesh.

import mesh_pose;
import ordered;
import workgroup_max;

// As `bounds` in overlay/measurements.wgsl.
@group(2) @binding(2) var<storage, read_write> measurements: array<atomic<u32>>;

var<private> low: vec3u;
var<private> high: vec3u;

fn add_box(center: vec3f, extent: vec3f) {
    low = max(low, to_ordered(extent - center));
    high = max(high, to_ordered(extent + center));
}

fn add_particle(slot: u32) {
    if IS_MESH {
        if has_mesh(slot) {
            let pose = mesh_pose(slot, vec3f(0.0, 1.0, 0.0));
            let axes = mat3x3f(abs(pose.axes[0]), abs(pose.axes[1]), abs(pose.axes[2]));
            let middle = 0.5 * (MESH_LOW + MESH_HIGH) * pose.scale;
            add_box(pose.center + pose.axes * middle, axes * abs(0.5 * (MESH_HIGH - MESH_LOW) * pose.scale));
        }
    } else if IS_TRAIL {
        for (var joint = 0u; joint < emitter.style.joints; joint++) {
            add_box(joint_at(slot, joint), vec3f(0.5 * abs(width_of(slot))));
        }
    } else if IS_ALONG_CHAIN {
        add_box(position_of(slot), vec3f(0.5 * abs(width_of(slot))));
    } else {
        let sides = abs(size_of(slot) * scale_of(slot).xy);
        add_box(position_of(slot), 0.5 * (max(sides.x, sides.y) + abs(stretch_of(slot) * velocity_of(slot))));
    }
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
    for (var nth = invocation.x; nth < state[emitter.count]; nth += groups.x * 64u) {
        let slot = living_slot(nth);
        if visible_of(slot) && select(size_of(slot), width_of(slot), IS_TRAIL || IS_ALONG_CHAIN) != 0.0 {
            add_particle(slot);
        }
    }
    let most = workgroup_max(thread, low, high, vec3u());
    if thread < 6u {
        atomicMax(&measurements[emitter.drawn_bounds + thread], most);
    }
}
