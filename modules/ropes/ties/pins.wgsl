//! Pins a particle to a goal that moves, for `pin_to` and `pin_to_particle`.

/// For the `ties` overlay: where the particle is held in xyz, and 1 in w.
@transient(substep) var<particle> tie_point: vec4f;
/// The substep in which the particle was last pinned here, counted from 2. 0 is never.
var<particle> pin_substep: u32;

fn this_substep() -> u32 {
    return Engine.step * Engine.substeps + Engine.substep + 2u;
}

fn is_held() -> bool {
    return this_substep() - Particle.pin_substep <= 1u;
}

/// The fraction of the way to a goal that is left for this substep, if the goal is for the end of the step.
fn share() -> f32 {
    return 1.0 / f32(Engine.substeps - Engine.substep);
}

/// Approaches the goal evenly over the step's substeps, so that the rope is not jerked.
fn hold(goal: vec3f) {
    Particle.position = goal + (Particle.previous_position - goal) * (1.0 - share());
    Particle.velocity = (Particle.position - Particle.previous_position) / Engine.dt;
    Particle.pinned = true;
    Particle.pin_substep = this_substep();
    Particle.tie_point = vec4f(goal, 1.0);
}

/// Frees a particle that was held in the substep before, unless another item has held it in this one.
fn let_go() {
    if this_substep() - Particle.pin_substep == 1u {
        Particle.pinned = false;
    }
}
