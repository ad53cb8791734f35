// An animated surface in `assets`. After a header come the offset of each corner's vertex, the
// vertices, and poses at even times. A pose has each joint's matrix and each morph target's weight.

import asset_words;

// The header. A surface that does not move has only its first word, which is then 0.
const SKIN_INTERVALS = 0u;
const SKIN_DURATION = 1u;
const SKIN_LOOPS = 2u;
const SKIN_POSE_WORDS = 3u;
const SKIN_POSES = 4u;
const SKIN_CORNERS = 11u;

fn skin_clock(skin: u32) -> f32 {
    return data_time(data_float(skin + SKIN_DURATION), assets[skin + SKIN_LOOPS] != 0u);
}

// Any time as one within the animation.
fn skin_time(skin: u32, time: f32) -> f32 {
    let duration = max(data_float(skin + SKIN_DURATION), 1e-6);
    return select(time, fract(time / duration) * duration, assets[skin + SKIN_LOOPS] != 0u);
}

// The index of the pose at a time. It has a fraction between two poses.
fn pose_index(skin: u32, time: f32) -> f32 {
    return saturate(time / max(data_float(skin + SKIN_DURATION), 1e-6)) * f32(assets[skin + SKIN_INTERVALS]);
}

// The position and the normal of a vertex in one pose: morphed, and then skinned.
//
// A vertex has its position, its normal, its numbers of joints and of morph targets, then an offset
// and a weight for each joint, and an offset and two displacements for each target.
fn vertex_in_pose(skin: u32, vertex: u32, index: f32) -> mat2x3f {
    let pose = skin + assets[skin + SKIN_POSES] + u32(index) * assets[skin + SKIN_POSE_WORDS];
    let own = skin + vertex;
    let first_target = own + 8u + 2u * assets[own + 6u];
    var joints = mat4x3f();
    for (var at = own + 8u; at < first_target; at += 2u) {
        let joint = pose + assets[at];
        joints += mat4x3f(data_vector(joint), data_vector(joint + 3u), data_vector(joint + 6u), data_vector(joint + 9u)) * data_float(at + 1u);
    }
    var morphed = mat2x3f(data_vector(own), data_vector(own + 3u));
    let end = first_target + 7u * assets[own + 7u];
    for (var at = first_target; at < end; at += 7u) {
        morphed += mat2x3f(data_vector(at + 1u), data_vector(at + 4u)) * data_float(pose + assets[at]);
    }
    // The cofactors are the inverse transpose times the determinant, and need no division.
    let cofactors = mat3x3f(cross(joints[1], joints[2]), cross(joints[2], joints[0]), cross(joints[0], joints[1]));
    let normal = cofactors * morphed[1] * sign(dot(cofactors[0], joints[0]));
    return mat2x3f(joints * vec4f(morphed[0], 1.0), normal * inverseSqrt(max(dot(normal, normal), 1e-36)));
}

fn posed_vertex(skin: u32, vertex: u32, time: f32) -> mat2x3f {
    let index = pose_index(skin, time);
    let earlier = min(floor(index), f32(assets[skin + SKIN_INTERVALS] - 1u));
    return vertex_in_pose(skin, vertex, earlier) * (earlier + 1.0 - index) + vertex_in_pose(skin, vertex, earlier + 1.0) * (index - earlier);
}
