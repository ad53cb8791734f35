//! Lets the particles be held by `tie` or `tie_nearby`, and gives them the ties' pull. Put it last among the forces.
//!
//! A tie can only be as stiff as this particle is heavy. So while the load would open a tie by more than `give`, the
//! particle gets extra inertia, but no extra weight.

import added_mass;
import symmetric;
import ties;

/// The emitter that has `tie` or `tie_nearby`.
var<input> others: Reader;
/// About how far a tie opens under any steady load. Less makes a light particle more sluggish.
@range(0.0, 0.05) @unit("m") var<input> give: f32 = 0.01;
/// A tie starts to pull this particle once its other end is this near.
@range(0.0, 2.0) @unit("m") var<input> reach: f32 = 0.1;

/// The most inertia that the particle gets, in multiples of its mass.
const HEAVIEST = 1e4;
/// How quickly the inertia follows a rising and a falling load, as fractions of the difference in each exchange.
const RISE = 0.2;
const FALL = 0.02;

struct Pull {
    /// For the other ends: the particle's key, and the inertia that each tie may count on.
    key: u32,
    mass: f32,
    /// What the ties add to the inertia, and the distance to the furthest of their other ends.
    inertia: f32,
    gap: f32,
    /// The velocity that the particle would have after this substep if only the ties acted on it.
    pulled_velocity: vec3f,
}

var<particle> tie_pull: Pull;

/// What this substep's items have found so far, if several emitters hold the particle.
struct Found {
    has_run: bool,
    /// The forces and the inertia before the first item, and the other forces in the last substep, ropes included.
    force: vec3f,
    inertia: f32,
    resistance: f32,
    ties: u32,
    net: vec3f,
    total: f32,
}

@transient var<particle> tie_found: Found;

@before(solve_forces, "a force that is added after the forces are solved moves nothing")
@after(gravity, drag, wind, "it scales the forces before it")
fn main() {
    let interval = ties::substeps_between(others.is_own) * Engine.dt;
    let own = ties::Address(Particle.id, ties::own_key());
    let last = Particle.tie_pull;
    var found = Particle.tie_found;
    if !found.has_run {
        let resistance = (Particle.mass + last.inertia) * distance(Particle.velocity, last.pulled_velocity) / Engine.dt;
        found = Found(true, Particle.force, last.inertia, resistance, 0u, vec3f(), 0.0);
    }
    var gap = 0.9 * last.gap;
    var near = others.near(Particle.position, reach + 2.0 * (last.gap + length(Particle.velocity) * interval));
    while others.next(&near) {
        let address = others[near.id].tie_address;
        if address.id == own.id && address.key == own.key {
            let spring = others[near.id].tie_spring;
            let pull = -select(ties::latest_force_at(spring, near.position), ties::force_at(spring, near.position), others.is_ahead);
            found.net += pull;
            found.total += length(pull);
            gap = max(gap, distance(near.position, Particle.position));
            found.ties++;
        }
    }
    let load = ties::steady_load(found.total, found.net, found.resistance);
    let needed = clamp(ties::mass_for(load, give, others.is_own) - Particle.mass, 0.0, HEAVIEST * Particle.mass);
    let inertia = mix(found.inertia, needed, select(FALL, RISE, needed > found.inertia) * Engine.dt / interval);
    let mass = Particle.mass + inertia;
    // More inertia must not mean more kinetic energy.
    let slowing = min(sqrt((Particle.mass + found.inertia) / mass) - 1.0, 0.0) * Particle.velocity / Engine.dt;
    let pulled = found.net / mass + slowing;

    added_mass::add(symmetric::identity(inertia - last.inertia * f32(Particle.tie_found.has_run)));
    Particle.force = Particle.mass * (found.force / mass + pulled);
    Particle.tie_pull = Pull(own.key, mass / f32(max(found.ties, 1u)), inertia, gap, Particle.velocity + pulled * Engine.dt);
    Particle.tie_found = found;
}
