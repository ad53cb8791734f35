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

// Strong lights come first: those that are bright, and fill much of the view. A fixed random factor keeps
// similar lights in their order while they flicker, or their slots change. One that adds nothing is MISSING.
fn light_key(slot: u32, sphere: Sphere) -> u32 {
    let color = light_color_of(slot);
    let coverage = min(sphere.radius * view.pixel / max(pixel_at(sphere.center), 1e-12), 1.0);
    let hash = hash_u32(id_of(slot) ^ hash_u32(instance_number() + (emitter.style.member << 24u)));
    let strength = max(color.r, max(color.g, color.b)) * coverage * coverage * (1.0 + f32(hash >> 16u) / 131072.0);
    let is_sound = strength > 1e-20 && sphere.radius > 0.0 && abs(source_radius_of(slot)) < 1e18;
    return select(MISSING, ~(((bitcast<u32>(strength) >> 11u) << 12u) | (hash & 0xfffu)), is_sound && is_drawn(slot));
}

// Old decals come first, so that new ones cover them.
fn decal_key(slot: u32) -> u32 {
    let is_empty = size_of(slot) == 0.0 || any(scale_of(slot) == vec3f());
    return select(0xffffffu - (bitcast<u32>(abs(age_of(slot))) >> 7u), MISSING, is_empty || !is_drawn(slot));
}

fn sphere_of(item: u32) -> Sphere {
    if IS_BY_BIRTH {
        let start = load_joint(item);
        let end = load_joint(item + u32(start.counts.y > 0.0));
        return around_curve(start.position, end.position, max(half_width(start.slot), half_width(end.slot)));
    }
    if IS_LIGHT {
        return Sphere(position_of(item), radius_of(item));
    }
    if IS_DECAL {
        return Sphere(position_of(item), 0.5 * length(size_of(item) * scale_of(item)));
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
    var key = 0u;
    if IS_LIGHT {
        key = light_key(item, own);
    } else if IS_DECAL {
        key = decal_key(item);
    } else if IS_SORTED && IS_BY_BIRTH {
        key = depth_key(load_joint(item).position);
    } else if IS_SORTED && IS_SPRITE {
        key = depth_key(own.center);
    } else if IS_SORTED {
        key = depth_key(position_of(item * emitter.style.particles_per_item + emitter.style.particles_per_item / 2u));
    }
    let is_out = is_culled(own) || key == MISSING || (HAS_SEVERAL_MESHES && !has_mesh(item));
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
    draws[ITEMS] = items;
    draws[LISTED] = instances * emitter.style.batch;
}
