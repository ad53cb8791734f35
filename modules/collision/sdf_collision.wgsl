//! Keeps particles out of the colliders. A particle that is inside a collider is moved back to the surface. The module
//! sweeps each particle along its path, so thin walls also stop fast particles.

import colliders;
import sweep;

/// How far the particle's centre stays from a surface.
@range(0.0, 1.0) @unit("m") var<input> radius: f32 = 0.0;
/// The Coulomb friction coefficient. A particle rests on a slope whose tangent is less than this value.
@range(0.0, 2.0) @unit("factor") var<input> friction: f32 = 0.0;
/// The fraction of the speed toward the surface that a particle keeps when it bounces.
@range(0.0, 1.0) @unit("share") var<input> restitution: f32 = 0.0;
/// Whether a hit kills the particle at the point of impact.
var<input> kill: bool = false;

/// A particle has hit a surface. The event carries the point of impact as `position`, and the velocity after the
/// bounce. Resting and sliding do not count as hits.
var<event> collision;
/// For handlers of `collision`: the surface normal, and the speed toward the surface before the hit.
@transient @direction var<particle> collision_normal: vec3f;
@transient var<particle> collision_speed: f32;
/// For the `contacts` overlay: the normal of the surface that the particle touches, or zero.
@transient var<particle> contact: vec3f;

/// In m/s². A particle that is already on a surface, and accelerates into it less than this, rests and does not bounce.
/// It is not a round number, because with a gravity of exactly that value each driver's rounding would decide.
const RESTING_PRESS = 29.99;
/// The most surfaces handled in one pass. In a corner, a particle slides along one surface into the next.
const MOST_SURFACES = 3u;

/// The tangential part of `motion` that remains after friction. `motion` is relative to the surface, and `pressed` is
/// how much it pressed into the surface.
fn slide(motion: vec3f, normal: vec3f, pressed: f32) -> vec3f {
    let along = motion - normal * dot(motion, normal);
    return along * saturate(1.0 - friction * pressed / max(length(along), 1e-20));
}

fn hit(place: vec3f, normal: vec3f, speed: f32) {
    let slid_to = Particle.position;
    Particle.position = place;
    Particle.collision_normal = normal;
    Particle.collision_speed = speed;
    emit(collision);
    Particle.position = select(slid_to, place, kill);
    if given(kill) {
        Particle.alive &= !kill;
    }
}

@after(solve_forces, rope_one_sided, rope_two_sided, rope_follow, rope_solver, rod_solver, cloth_solver,
       "whatever moves a particle last can push it into a collider")
fn main() {
    if Particle.pinned {
        return;
    }
    let dt = Engine.dt;
    let carried = sweep::carried(Particle.previous_position, radius);
    // If the particle starts inside a collider, move `previous_position` out too, so that it gains no velocity.
    let freed = sweep::way_out(Particle.previous_position + carried, radius);
    Particle.previous_position += freed;
    Particle.position += freed;

    var place = Particle.previous_position + carried;
    var path = Particle.position - place;
    var bounced = vec3f();
    for (var surfaces = 0u; surfaces < MOST_SURFACES; surfaces++) {
        let stop = sweep::until_hit(place, path, radius, 32u);
        if !stop.has_hit || (kill && Particle.collision_speed > 0.0) {
            break;
        }
        let rest = path - stop.travelled;
        let approach = max(-dot(rest, stop.normal), 1e-20);
        let before_hit = saturate(stop.gap / approach);
        place += stop.travelled + rest * before_hit - stop.normal * min(stop.gap, 0.0);
        path = slide(rest * (1.0 - before_hit), stop.normal, approach * (1.0 - before_hit));
        // After the last surface the remaining path is not checked, so the particle does not follow it.
        Particle.position = place + path * f32(surfaces + 1u < MOST_SURFACES);

        let surface_velocity = colliders::velocity_at(place);
        let relative = Particle.velocity - surface_velocity;
        let speed = max(-dot(relative, stop.normal), 0.0);
        let is_resting = all(stop.travelled == vec3f()) && stop.gap < 1e-4 && speed < RESTING_PRESS * dt;
        let rebound = select(restitution * speed, 0.0, is_resting);
        let leaving = max(dot(relative, stop.normal), rebound);
        Particle.velocity = surface_velocity + slide(relative, stop.normal, speed + rebound) + stop.normal * leaving;
        bounced += stop.normal * rebound;
        if !is_resting && speed > 0.0 {
            hit(place, stop.normal, speed);
        }
    }
    Particle.position += sweep::way_out(Particle.position, radius);
    let surface = colliders::surface_at(Particle.position);
    Particle.contact = surface.xyz * f32(surface.w < radius + 1e-3 || Particle.collision_speed > 0.0);
    if any(bounced != vec3f()) {
        // Adjust `previous_position`, so that `accurate_velocity` keeps the bounce.
        Particle.previous_position = Particle.position - Particle.velocity * dt;
    }
}
