//! Moves a ball through the colliders' distance field.

/// Where a sweep last looked.
struct Stop {
    /// Whether the rest of the path runs into the surface that is nearest here.
    has_hit: bool,
    /// From the start to here.
    travelled: vec3f,
    /// Of that surface.
    normal: vec3f,
    /// From the ball to that surface; negative inside.
    gap: f32,
}

/// Follows a path until just before the ball hits something, looking at most `looks` times.
/// Each stride is as long as the field says is free, so no wall is too thin to be seen.
fn until_hit(start: vec3f, path: vec3f, radius: f32, looks: u32) -> Stop {
    let total = max(length(path), 1e-20);
    // Along a surface the gap stays near zero, and the strides need a floor.
    let shortest = max(total / f32(looks), max(radius, 2e-3));
    var done = 0.0;
    var stop = Stop();
    while done < total && !stop.has_hit {
        let travelled = path * (done / total);
        let surface = scene_surface(start + travelled);
        let gap = surface.w - radius;
        let stride = min(max(gap, shortest), total - done);
        let has_hit = gap <= shortest && gap + dot(surface.xyz, path) * (stride / total) < -1e-6;
        stop = Stop(has_hit, travelled, surface.xyz, gap);
        done = select(done + stride, total, stride == total - done);
    }
    return stop;
}

/// How far the nearest collider has moved in this pass, if that brought it to the ball; or else zero.
/// Starting a sweep that much further on catches a moving wall that has passed over the ball.
fn carried(center: vec3f, radius: f32) -> vec3f {
    let surface = scene_surface(center);
    let motion = scene_velocity(center) * Engine.dt;
    return select(vec3f(), motion, surface.w - radius < abs(dot(motion, surface.xyz)) + 1e-4);
}

/// The move that takes a ball out of the colliders. In a corner, leaving one can enter another, so it tries again.
fn way_out(center: vec3f, radius: f32) -> vec3f {
    var moved = vec3f();
    for (var attempt = 0u; attempt < 8u; attempt++) {
        let surface = scene_surface(center + moved);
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

/// Where colliders overlap, each one's surface can lie inside the other. This finds the shortest way out along an axis.
fn dig_out(center: vec3f, radius: f32) -> vec3f {
    var best = vec4f(0.0, 0.0, 0.0, 1e9);
    for (var side = 0u; side < 6u; side++) {
        let direction = vec3f(vec3u(side / 2u) == vec3u(1u, 0u, 2u)) * (1.0 - 2.0 * f32(side % 2u));
        var dug = 0.0;
        for (var stroke = 0u; stroke < 24u && dug < best.w; stroke++) {
            let gap = scene_distance(center + direction * dug) - radius;
            if gap >= 0.0 {
                best = vec4f(direction, 1.0) * (dug - gap);
            }
            dug += max(abs(gap), 0.3 * dug + 1e-3);
        }
    }
    return best.xyz;
}
