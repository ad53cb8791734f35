//! Pins particles to an anchor that moves and turns, such as a node of an animated mesh, a collider or the emitter. A
//! pinned root turns with the anchor too. The anchor feels no pull.

import pins;
import quaternion;

/// Where the anchor is at the end of the step.
@range(-10.0, 10.0) @unit("m") @point var<input> position: vec3f = vec3f(0.0);
/// How the anchor is turned.
@range(-1.0, 1.0) @unit("quaternion") var<input> orientation: vec4f = vec4f(0.0, 0.0, 0.0, 1.0);
/// Which particles are held, and when. If not given, each chain's root is.
var<input> when: bool = true;
/// If true, a particle stays where it is on the anchor when it is first held. If false, it moves to `position`.
var<input> keep_offset: bool = true;

/// The particle's position and orientation in the anchor's frame.
var<particle> pin_offset: vec3f;
var<particle> pin_turn: vec4f;

@after(solve_forces, "a pin is a constraint, and has to undo what the forces did")
@before(rope_one_sided, rope_two_sided, rope_follow, rope_solver, rod_solver, cloth_solver, "the solver has to know what is held")
fn main() {
    let is_root = Particle.link_index == 0u;
    if !select(is_root, when, given(when)) {
        pins::let_go();
        return;
    }
    let turn = select(quaternion::IDENTITY, normalize(orientation), any(orientation != vec4f()));
    if !pins::is_held() {
        Particle.pin_offset = quaternion::rotate(quaternion::inverse(turn), Particle.previous_position - position);
        Particle.pin_turn = quaternion::multiply(quaternion::inverse(turn), Particle.orientation);
    }
    pins::hold(position + quaternion::rotate(turn, Particle.pin_offset) * f32(keep_offset));
    if given(orientation) {
        let turned = quaternion::slerp(Particle.orientation, quaternion::multiply(turn, Particle.pin_turn), pins::share());
        Particle.orientation = select(Particle.orientation, turned, is_root);
    }
}
