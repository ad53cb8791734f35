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

/// The move that takes a ball out of the colliders. In a corner, leaving one can enter another, so it tries again.
fn way_out(center: vec3f, radius: f32) -> vec3f {
    var moved = vec3f();
    for (var attempt = 0u; attempt < 8u; attempt++) {
        let surface = scene_surface(center + moved);
        if surface.w >= radius - 1e-6 {
            break;
        }
        moved += surface.xyz * (radius - surface.w);
    }
    return moved;
}
