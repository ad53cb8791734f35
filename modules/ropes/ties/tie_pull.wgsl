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
}

var<particle> tie_pull: Pull;

/// What this substep's items have found so far, if several emitters hold the particle.
struct Found {
    ties: u32,
    needed_mass: f32,
    inertia: f32,
}

@transient var<particle> tie_found: Found;

@before(solve_forces, "a force that is added after the forces are solved moves nothing")
@after(gravity, drag, wind, "it scales the forces before it")
fn main() {
    let interval = ties::substeps_between(others.is_own) * Engine.dt;
    let own = ties::Address(Particle.id, ties::own_key());
    var found = Particle.tie_found;
    var force = Particle.force * (1.0 + found.inertia / Particle.mass);
    var gap = 0.9 * Particle.tie_pull.gap;
    var near = others.near(Particle.position, reach + 2.0 * (Particle.tie_pull.gap + length(Particle.velocity) * interval));
    while others.next(&near) {
        let address = others[near.id].tie_address;
        if address.id == own.id && address.key == own.key {
            let pull = -ties::force_at(others[near.id].tie_spring, near.position);
            force += pull;
            found.needed_mass += ties::mass_for(length(pull), give, others.is_own);
            gap = max(gap, distance(near.position, Particle.position));
            found.ties++;
        }
    }
    let needed = clamp(found.needed_mass - Particle.mass, 0.0, HEAVIEST * Particle.mass);
    let before = Particle.tie_pull.inertia;
    let inertia = mix(before, needed, select(FALL, RISE, needed > before) * Engine.dt / interval);
    let mass = Particle.mass + inertia;

    added_mass::add(symmetric::identity(inertia - found.inertia));
    Particle.force = force * (Particle.mass / mass);
    Particle.tie_pull = Pull(own.key, mass / f32(max(found.ties, 1u)), inertia, gap);
    Particle.tie_found = Found(found.ties, found.needed_mass, inertia);
}
