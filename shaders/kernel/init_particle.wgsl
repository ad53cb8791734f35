// Gives the nth new particle its id and default values. The defaults come from a table, so a new
// attribute does not change this kernel.

import columns;
import runtime;

fn init_particle(slot: u32, nth: u32) {
    for (var column = 0u; column < params.quad_columns; column++) {
        quads[column * params.capacity + slot] = params.data[params.table + column];
    }
    let word_defaults = params.table + params.quad_columns;
    for (var column = 1u; column < params.word_columns; column++) {
        words[column * params.capacity + slot] = params.data[word_defaults + column / 4u][column % 4u];
    }
    let id = state[params.record + FIRST_NEWBORN_ID] + nth;
    let first_id = state[params.whole_record + FIRST_NEWBORN_ID];
    words[slot] = id;
    spawn_index = (id - first_id) / LINKS;
    spawn_total = (state[params.whole_record + SPAWNED] - first_id) / LINKS;
}

// From the emitter's space to the world's. A negative scale mirrors a direction.
fn direction_to_world(turn: vec4f, scale: f32, direction: vec3f) -> vec3f {
    let v = select(direction, -direction, scale < 0.0);
    return v + 2.0 * cross(turn.xyz, cross(turn.xyz, v) + turn.w * v);
}

// No rotation is a mirror. Half a turn about y at least gives the mirrored z, which a particle faces.
fn orientation_to_world(turn: vec4f, scale: f32, orientation: vec4f) -> vec4f {
    let q = select(orientation, orientation.zwxy * vec4f(-1.0, 1.0, 1.0, -1.0), scale < 0.0);
    return vec4f(turn.w * q.xyz + q.w * turn.xyz + cross(turn.xyz, q.xyz), turn.w * q.w - dot(turn.xyz, q.xyz));
}
