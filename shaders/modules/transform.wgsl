//! Moves the emitter. Its inputs are the emitter's keys of the same names.
//!
//! A key's change in a step has two parts. The part that comes from a clock, such as `Emitter.age`
//! or a user curve, is sampled along the step, which shows the speed even in a first step, and any jump. The rest,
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
/// For the position and then the rotation: the last step's drift, and the last drift that counted as
/// motion. The final entry is the last rotation.
var<emitter> transform_history: array<vec3f, 5>;

/// The samples of one key along a step.
struct Path {
    first: vec3f,
    last: vec3f,
    /// The largest move between two samples, and the length of the second largest.
    largest: vec3f,
    second: f32,
    samples: f32,
    /// A quarter of a step before and after the step's start.
    around_start: mat2x3f,
}

struct Motion {
    /// The move in this step, without jumps.
    change: vec3f,
    drift: vec3f,
    counted_drift: vec3f,
    is_continuous: bool,
}

var<private> position_path: Path;
var<private> rotation_path: Path;

fn is_finite(value: vec3f) -> bool {
    return all((bitcast<vec3u>(value) & vec3u(0x7f800000u)) != vec3u(0x7f800000u));
}

/// `back` counts sixteenths of a step back from its end.
fn extended(so_far: Path, point: vec3f, back: i32) -> Path {
    var path = so_far;
    // An expression need not be defined before its clock has started.
    if !is_finite(point) {
        return path;
    }
    if back > 16 {
        path.around_start[0] = point;
        return path;
    }
    let change = select(point - path.last, vec3f(), path.samples == 0.0);
    path.around_start[1] = select(path.around_start[1], point, back == 12);
    path.first = select(path.first, point, path.samples == 0.0);
    path.last = point;
    path.second = max(path.second, min(length(change), length(path.largest)));
    path.largest = select(path.largest, change, length(change) > length(path.largest));
    path.samples += 1.0;
    return path;
}

/// If the inputs read a clock, the generated code also calls this at earlier times.
fn sample(back: i32) {
    position_path = extended(position_path, position, back);
    rotation_path = extended(rotation_path, rotation, back);
}

fn motion(path: Path, before: vec3f, last_drift: vec3f, last_counted: vec3f, jump_length: f32) -> Motion {
    let rounding = 1e-5 * (1.0 + length(path.last));
    var has_jump = path.samples > 3.0 && length(path.largest) > 4.0 * path.second + rounding;
    var change = path.last - path.first;
    if has_jump {
        change = (change - path.largest) * (path.samples - 1.0) / (path.samples - 2.0);
    }
    if !Emitter.is_placed || !is_finite(before) {
        return Motion(change, vec3f(), vec3f(), false);
    }

    // A clock that jumps right between two steps can round to either side, which looks like drift.
    var drift = path.first - before;
    for (var side = 0; side < 2 && path.samples == 17.0; side++) {
        let other = select(path.around_start[0] + 0.25 * change, path.around_start[1] - 0.25 * change, side == 1) - before;
        if length(drift) > 4.0 * length(other) + 0.25 * length(change) + rounding {
            drift = other;
            has_jump = true;
        }
    }

    let is_repeated = distance(drift, last_drift) <= 0.5 * length(last_drift);
    var is_steady = is_repeated || length(drift) <= max(10.0 * length(last_counted), jump_length);
    // A new loop often starts somewhere else, so less is needed there to count as a jump.
    if Engine.loop_step == 0u && Emitter.age * Engine.step_rate > 1.5 {
        is_steady = length(drift) <= 2.0 * length(last_counted) + rounding;
    }
    let counted = select(last_counted, drift, is_steady);
    return Motion(change + counted, drift, counted, is_steady && !has_jump);
}

fn main() {
    sample(0);
    let history = Emitter.transform_history;
    let moving = motion(position_path, Emitter.position, history[0], history[1], jump_distance);
    let turning = motion(rotation_path, history[4], history[2], history[3], JUMP_DEGREES);
    let turned_from = quaternion::from_euler(radians(rotation - turning.change));

    Emitter.previous_position = select(position - moving.change, Emitter.position, moving.is_continuous);
    Emitter.previous_orientation = select(turned_from, Emitter.orientation, turning.is_continuous);
    Emitter.position = position;
    Emitter.orientation = quaternion::from_euler(radians(rotation));
    Emitter.scale = scale;
    Emitter.velocity = (position - Emitter.previous_position) / Engine.dt;
    Emitter.transform_history = array(moving.drift, moving.counted_drift, turning.drift, turning.counted_drift, rotation);
    Emitter.is_placed = true;
}
