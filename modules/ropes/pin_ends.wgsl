//! Pins a chain's root, and optionally its tip. The ends are found by `link_order`.

/// Where the root is held. If not given, the root stays where it was born.
@range(-10.0, 10.0) @unit("m") @point var<input> start: vec3f = vec3f(0.0);
/// Where the tip is held. If not given, the tip is free.
@range(-10.0, 10.0) @unit("m") @point var<input> end: vec3f = vec3f(0.0);
/// Holds the tip where it was born, when `end` is not given.
var<input> hold_tip: bool = false;

const FREE = 0.0;
const MOVES_EACH_STEP = 1.0;
const MOVES_EACH_SUBSTEP = 2.0;

/// The pinned position in xyz, and one of the three states above in w.
var<particle> pin_goal: vec4f;

@after(solve_forces, "a pin is a constraint, and has to undo what the forces did")
@before(rope_one_sided, rope_two_sided, rope_follow, rope_solver, rod_solver, "the solver has to know where the ends are held")
fn main() {
    let is_root = Particle.link_order == 0.0;
    if is_root || (Particle.link_order == 1.0 && (given(end) || hold_tip)) {
        let born_at = select(Particle.pin_goal.xyz, Particle.previous_position, Particle.pin_goal.w == FREE);
        hold(select(select(born_at, end, given(end)), select(born_at, start, given(start)), is_root));
    } else if Particle.pin_goal.w != FREE {
        Particle.pin_goal.w = FREE;
        Particle.pinned = false;
    }
}

fn hold(goal: vec3f) {
    var state = max(Particle.pin_goal.w, MOVES_EACH_STEP);
    if Engine.substep > 0u && Engine.iteration == 0u {
        state = select(MOVES_EACH_STEP, MOVES_EACH_SUBSTEP, any(goal != Particle.pin_goal.xyz));
    }
    // If the goal moves once a step, approach it evenly over the substeps, so that the rope is not jerked.
    let substeps_left = select(f32(Engine.substeps - Engine.substep), 1.0, state == MOVES_EACH_SUBSTEP);
    Particle.position = goal + (Particle.previous_position - goal) * ((substeps_left - 1.0) / substeps_left);
    Particle.velocity = (Particle.position - Particle.previous_position) / Engine.dt;
    Particle.pinned = true;
    Particle.pin_goal = vec4f(goal, state);
}
