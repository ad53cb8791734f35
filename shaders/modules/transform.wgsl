//! Moves the emitter. Its inputs are the emitter's keys of the same names.
//!
//! A key's change in a step has two parts. The part that comes from a clock, such as `Emitter.age`,
//! is sampled along the step, which shows the speed even in a first step, and any jump. The rest,
//! such as a user value's change, is *drift*: it can only be compared with the previous step's.

import quaternion;

/// The emitter's position.
@range(-10.0, 10.0) @unit("m") var<input> position: vec3f = vec3f(0.0);
/// Rotations about x, then y, then z.
@range(-180.0, 180.0) @unit("degrees") var<input> rotation: vec3f = vec3f(0.0);
/// Scales the positions and velocities of new particles.
@range(0.0, 10.0) @unit("factor") var<input> scale: f32 = 1.0;
/// A sudden move that no clock explains is a jump if it is longer than this.
@range(0.0, 10.0) @unit("m") var<input> jump_distance: f32 = 1.0;

const JUMP_DEGREES = 45.0;

/// False until the emitter's first step, and after a save that changes the transform.
var<emitter> is_placed: bool;
/// The columns are the last drift of the position that counted as motion, the same for the rotation,
/// the lengths of both drifts in the last step (negative if unknown), and the last rotation.
var<emitter> transform_history: mat4x3f;

/// The samples of one key along a step.
struct Path {
    first: vec3f,
    last: vec3f,
    /// The largest move between two samples, and the length of the second largest.
    largest: vec3f,
    second: f32,
    samples: f32,
}

struct Motion {
    /// The move in this step, without jumps.
    change: vec3f,
    drift: vec3f,
    drift_length: f32,
    is_continuous: bool,
}

var<private> position_path: Path;
var<private> rotation_path: Path;

fn is_finite(value: vec3f) -> bool {
    return all((bitcast<vec3u>(value) & vec3u(0x7f800000u)) != vec3u(0x7f800000u));
}

fn extended(path: Path, point: vec3f) -> Path {
    // An expression need not be defined before its clock has started.
    if !is_finite(point) {
        return path;
    }
    if path.samples == 0.0 {
        return Path(point, point, vec3f(), 0.0, 1.0);
    }
    let change = point - path.last;
    let largest = select(path.largest, change, length(change) > length(path.largest));
    let second = max(path.second, min(length(change), length(path.largest)));
    return Path(path.first, point, largest, second, path.samples + 1.0);
}

/// If the inputs read a clock, the generated code also calls this at earlier times of the step.
fn sample() {
    position_path = extended(position_path, position);
    rotation_path = extended(rotation_path, rotation);
}

fn motion(path: Path, before: vec3f, last_drift: vec3f, last_length: f32, jump_length: f32) -> Motion {
    let rounding = 1e-5 * (1.0 + length(path.last));
    let has_jump = path.samples > 3.0 && length(path.largest) > 4.0 * path.second + rounding;
    var change = path.last - path.first;
    if has_jump {
        change = (change - path.largest) * (path.samples - 1.0) / (path.samples - 2.0);
    }
    if !Emitter.is_placed || !is_finite(before) {
        return Motion(change, vec3f(), -1.0, false);
    }
    let drift = path.first - before;
    // A new loop often starts somewhere else, so less is needed there to count as a jump.
    let limit = select(max(10.0 * last_length, jump_length), 2.0 * last_length + rounding, Engine.loop_step == 0u);
    let is_steady = last_length < 0.0 || length(drift) <= limit;
    let counted = select(last_drift, drift, is_steady);
    return Motion(change + counted, counted, length(drift), is_steady && !has_jump);
}

fn main() {
    sample();
    let history = Emitter.transform_history;
    let moving = motion(position_path, Emitter.position, history[0], history[2].x, jump_distance);
    let turning = motion(rotation_path, history[3], history[1], history[2].y, JUMP_DEGREES);
    let turned_from = quaternion::from_euler(radians(rotation - turning.change));

    Emitter.previous_position = select(position - moving.change, Emitter.position, moving.is_continuous);
    Emitter.previous_orientation = select(turned_from, Emitter.orientation, turning.is_continuous);
    Emitter.position = position;
    Emitter.orientation = quaternion::from_euler(radians(rotation));
    Emitter.scale = scale;
    Emitter.velocity = (position - Emitter.previous_position) / Engine.dt;
    Emitter.transform_history = mat4x3f(moving.drift, turning.drift, vec3f(moving.drift_length, turning.drift_length, 0.0), rotation);
    Emitter.is_placed = true;
}
