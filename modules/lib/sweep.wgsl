//! Sweeps a sphere through the colliders' distance field.

import colliders;

/// The last point that a sweep sampled.
struct Stop {
    /// Whether the rest of the path hits the surface that is nearest to this point.
    has_hit: bool,
    /// The offset from the start of the path to this point.
    travelled: vec3f,
    /// The normal of the nearest surface.
    normal: vec3f,
    /// The distance from the sphere to the nearest surface; negative inside.
    gap: f32,
}

/// Follows a path until just before the sphere hits a collider, with at most `looks` samples of the field. Each stride
/// is as long as the distance to the nearest collider, so even a thin wall is found.
fn until_hit(start: vec3f, path: vec3f, radius: f32, looks: u32) -> Stop {
    let total = max(length(path), 1e-20);
    // Along a surface the gap stays near zero, so the strides need a minimum length.
    let shortest = max(total / f32(looks), max(radius, 2e-3));
    var done = 0.0;
    var stop = Stop();
    while done < total && !stop.has_hit {
        let travelled = path * (done / total);
        let surface = colliders::surface_at(start + travelled);
        let gap = surface.w - radius;
        let stride = min(max(gap, shortest), total - done);
        let has_hit = gap <= shortest && gap + dot(surface.xyz, path) * (stride / total) < -1e-6;
        stop = Stop(has_hit, travelled, surface.xyz, gap);
        done = select(done + stride, total, stride == total - done);
    }
    return stop;
}

/// The nearest collider's motion in this pass, if that motion brought it to the sphere; otherwise zero. Offsetting the
/// start of a sweep by this motion catches a moving wall that has passed over the sphere.
fn carried(center: vec3f, radius: f32) -> vec3f {
    let surface = colliders::surface_at(center);
    let motion = colliders::velocity_at(center) * Engine.dt;
    return select(vec3f(), motion, surface.w - radius < abs(dot(motion, surface.xyz)) + 1e-4);
}

/// The displacement that takes a sphere out of the colliders. In a corner, leaving one collider can mean entering
/// another, so the function iterates.
fn way_out(center: vec3f, radius: f32) -> vec3f {
    var moved = vec3f();
    for (var attempt = 0u; attempt < 8u; attempt++) {
        let surface = colliders::surface_at(center + moved);
        if surface.w >= radius - 1e-6 {
            return moved;
        }
        moved += surface.xyz * (radius - surface.w);
        if attempt == 5u && surface.w < min(radius, 0.0) - 1e-4 {
            moved = dig_out(center, radius);
        }
    }
    return moved;
}

/// Finds the shortest way out along a coordinate axis. This is needed where colliders overlap, because the surface of
/// each collider can lie inside the other.
fn dig_out(center: vec3f, radius: f32) -> vec3f {
    var best = vec4f(0.0, 0.0, 0.0, 1e9);
    for (var side = 0u; side < 6u; side++) {
        let direction = vec3f(vec3u(side / 2u) == vec3u(1u, 0u, 2u)) * (1.0 - 2.0 * f32(side % 2u));
        var dug = 0.0;
        for (var stroke = 0u; stroke < 24u && dug < best.w; stroke++) {
            let gap = colliders::distance_to(center + direction * dug) - radius;
            if gap >= 0.0 {
                best = vec4f(direction, 1.0) * (dug - gap);
            }
            dug += max(abs(gap), 0.3 * dug + 1e-3);
        }
    }
    return best.xyz;
}
