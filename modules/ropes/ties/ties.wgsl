//! What the two ends of a tie tell each other.
//!
//! A tie is a damped spring of no length. The particle that has `tie` solves it implicitly, together with its rope. The
//! particle that it holds has `tie_pull`, and gets the opposite force in its next update. That is explicit, so the spring
//! can only be as stiff as the held particle's mass allows.

import added_mass;
import geometry;
import symmetric;

/// The spring's stiffness and damping, as fractions of what would stop the held particle in one exchange of forces.
const GAINS = vec2f(0.5, 0.75);
/// In its own emitter, a tie aims at a predicted position, which its last pull has moved. The sum of these must be below
/// 1, or each pull would cause a larger one in the opposite direction.
const OWN_GAINS = vec2f(0.25, 0.45);
/// In metres. A wider gap pulls no harder, so it closes at a bounded speed.
const WIDEST_GAP = 0.05;

/// Names a particle of any emitter. `key` is 0 for none.
struct Address {
    id: u32,
    key: u32,
}

/// The mean force on the tied particle since the last exchange is `earlier + stiffness * (aim - position)`.
struct Spring {
    aim: vec3f,
    stiffness: f32,
    earlier: vec3f,
}

/// What a tie needs to know of the particle that it holds.
struct Held {
    address: Address,
    position: vec3f,
    velocity: vec3f,
    mass: f32,
    is_own: bool,
    is_ahead: bool,
}

/// The particle that this one is tied to.
@transient(substep) var<particle> tie_address: Address;
var<particle> tie_spring: Spring;
/// For the `ties` overlay: where the particle is held in xyz, and 1 in w.
@transient(substep) var<particle> tie_point: vec4f;

/// Tells this particle from those with the same id in other emitters.
fn own_key() -> u32 {
    return 1u + u32(particle_random(0x74696573u) * 0x1p24);
}

/// The part of the ties' `total` pull that works against something. The rest of their `net` pull only accelerates the
/// particle, and more inertia would just make it larger.
fn steady_load(total: f32, net: vec3f, resistance: f32) -> f32 {
    return total - length(net) + min(length(net), resistance);
}
fn force_at(spring: Spring, position: vec3f) -> vec3f {
    return spring.earlier + spring.stiffness * (spring.aim - position);
}

/// The mean force, turned to where the spring points now. A force that lags behind a swing would add energy to it.
fn latest_force_at(spring: Spring, position: vec3f) -> vec3f {
    let mean = force_at(spring, position);
    let latest = geometry::direction_or(spring.aim - position, vec3f()) * length(mean);
    return select(mean, latest, dot(mean, latest) > 0.9 * dot(mean, mean));
}
/// The substeps between two exchanges of forces. Another emitter is seen only once a step.
fn substeps_between(is_own: bool) -> f32 {
    return select(f32(Engine.substeps), 1.0, is_own);
}

/// The held particle's mass with which a steady `load` opens a tie by `gap`.
fn mass_for(load: f32, gap: f32, is_own: bool) -> f32 {
    let interval = substeps_between(is_own) * Engine.dt;
    let softness = select(1.0 / GAINS.x, (1.0 + OWN_GAINS.x + OWN_GAINS.y) / OWN_GAINS.x, is_own);
    return softness * load * interval * interval / max(gap, 1e-5);
}
/// Pulls this particle toward the held one.
fn pull(held: Held) {
    let dt = Engine.dt;
    let substeps = substeps_between(held.is_own);
    let substeps_later = select(f32(Engine.substep + 1u) - substeps * f32(held.is_ahead), 0.0, held.is_own);
    let goal = held.position + held.velocity * dt * substeps_later;

    // The spring and the damper together act as one spring toward `aim`.
    let gains = select(GAINS, OWN_GAINS, held.is_own);
    let spring = gains.x * held.mass / (substeps * substeps);
    let stiffness = spring + gains.y * held.mass / substeps;
    let keeping_pace = Particle.previous_position + held.velocity * dt;
    let aim = keeping_pace + geometry::limited(goal - keeping_pace, WIDEST_GAP) * (spring / max(stiffness, 1e-30));
    added_mass::add_spring(symmetric::identity(stiffness), stiffness * (aim - Particle.position));

    let earlier = force_at(Particle.tie_spring, Particle.previous_position) * f32(!held.is_own && Engine.substep > 0u);
    Particle.tie_spring = Spring(aim, stiffness / (dt * dt * substeps), earlier);
    Particle.tie_address = held.address;
    Particle.tie_point = vec4f(goal, 1.0);
}
