// A scan over a renderer's items. It lists those that may be in view, in their order and with their
// sort keys, and sizes the draw. The generated code also defines what mesh_pose.wgsl needs for bounds.

import frustum;
import joints;
import mesh_pose;
import preparing;
import scan;

// The words of `draws` that follow the draw's arguments hold a key for each item, and then the sums
// between the scan's dispatches.
const FIRST_KEY = 16u;

fn enter_segment(segment: u32) {}

fn is_second_dispatch() -> bool {
    return emitter.style.scan_dispatch == 1u;
}

fn load_partial(at: u32) -> u32 {
    return draws[emitter.style.first_partial + at];
}

fn store_partial(at: u32, sum: u32) {
    draws[emitter.style.first_partial + at] = sum;
}

// A 24-bit sort key that decreases with depth. It covers 1/256 to 256 times the distance to the
// camera's target.
fn key_of(position: vec3f) -> u32 {
    let nearest = view.focus / 256.0;
    let steps = (bitcast<u32>(max(depth_of(position), nearest)) - bitcast<u32>(nearest)) >> 3u;
    return 0xffffffu - min(steps, 0xffffffu);
}

fn sphere_of(item: u32) -> Sphere {
    if IS_BY_BIRTH {
        let start = load_joint(item);
        let end = load_joint(item + u32(start.counts.y > 0.0));
        return around_curve(start.position, end.position, max(half_width(start.slot), half_width(end.slot)));
    }
    if IS_MESH {
        let pose = mesh_pose(item, vec3f(0.0, 1.0, 0.0));
        return Sphere(pose.center, length(max(abs(MESH_LOW), abs(MESH_HIGH)) * pose.scale));
    }
    if IS_SPRITE {
        let center = position_of(item);
        let velocity = velocity_of(item);
        let streak = abs(stretch_of(item)) * max(length(velocity), length(across_view(velocity, center)));
        return Sphere(center, 0.5 * length(abs(size_of(item) * scale_of(item).xy) + vec2f(0.0, streak)));
    }
    var low = vec3f(3e38);
    var high = -low;
    var thickness = 0.0;
    for (var joint = 0u; joint < emitter.style.joints; joint++) {
        let point = joint_at(item, joint);
        low = min(low, point);
        high = max(high, point);
        thickness = max(thickness, half_width(slot_of_joint(item, joint)));
    }
    return around_curve(low, high, thickness);
}

fn scan_count() -> u32 {
    return select(item_count(), draws[JOINED], IS_BY_BIRTH);
}

fn weigh(nth: u32) -> u32 {
    let item = nth_item(nth);
    let own = sphere_of(item);
    let is_out = is_culled(own);
    var key = 0u;
    if IS_SORTED && IS_BY_BIRTH {
        key = key_of(load_joint(item).position);
    } else if IS_SORTED && IS_SPRITE {
        key = key_of(own.center);
    } else if IS_SORTED {
        key = key_of(position_of(item * emitter.style.particles_per_item + emitter.style.particles_per_item / 2u));
    }
    draws[FIRST_KEY + nth] = select(key, MISSING, is_out);
    return u32(!is_out);
}

fn place(nth: u32, before: u32) -> u32 {
    let key = draws[FIRST_KEY + nth];
    if key != MISSING {
        keyed[before] = vec2u(key, nth_item(nth));
    }
    return u32(key != MISSING);
}

fn finish_scan(items: u32) {
    let instances = divide_up(items, emitter.style.batch);
    // The last instance is filled up with items that sort last and draw nothing.
    for (var nth = items; nth < instances * emitter.style.batch; nth++) {
        keyed[nth] = vec2u(0xffffffu, MISSING);
    }
    draws[0] = emitter.style.indices;
    draws[1] = instances;
    draws[LISTED] = instances * emitter.style.batch;
}
