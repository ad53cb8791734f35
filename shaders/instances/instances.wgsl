// Lets one dispatch or draw serve all instances of an effect. An invocation *enters* its instance:
// that sets the bases which are added to every offset, and gives `frame` the instance's clocks.
//
// It uses instance_layout.wgsl and work_lists.wgsl, which kernels and renderers both import.
// The first three entries of `params.data` are `InstanceParams` in src/program/shared_layouts.rs.

const INSTANCED = true;
// For kernels with an invocation for each place.
const PLACE_GROUP_SIZE = 64u;

var<private> frame: Frame;
var<private> instance_place: u32;
var<private> state_base: u32;
var<private> atomics_base: u32;
var<private> shared_base: u32;
var<private> first_slot: u32;

fn summary_word(word: u32) -> u32 {
    return state[params.data[1].z + word];
}

fn places_in_use() -> u32 {
    return summary_word(PLACES_IN_USE);
}

fn place_count() -> u32 {
    return params.data[1].w;
}

fn own_lists() -> u32 {
    return params.data[2].x;
}

fn enter_place(place: u32) {
    instance_place = place;
    state_base = params.data[0].x + place * params.data[0].y;
    atomics_base = params.data[0].z + place * params.data[0].w;
    shared_base = params.data[1].x + place * params.data[1].y;
    first_slot = place * params.room;

    let clocks = state_base + INSTANCE_CLOCKS;
    frame = scene_frame;
    frame.step = max(state[state_base + INSTANCE_STEPS], 1u) - 1u;
    frame.time = bitcast<f32>(state[clocks]);
    frame.wrapped_time = bitcast<f32>(state[clocks + 1u]);
    frame.timeline = bitcast<f32>(state[clocks + 2u]);
    frame.timeline_step = state[clocks + 3u];
    frame.loop_index = state[clocks + 4u];
    frame.active_steps = state[clocks + 5u];
    frame.exact_timeline = vec2u(state[clocks + 6u], state[clocks + 7u]);
}

// Returns whether the place is among those in use.
fn enter_used_place(place: u32) -> bool {
    enter_place(min(place, place_count() - 1u));
    return place < places_in_use();
}

// The workgroups that share the clearing of one place.
fn reset_groups() -> u32 {
    return min(params.data[0].w / 1024u + 1u, 256u);
}

// Enters the instance that an invocation works for, and returns the invocation's index there.
fn enter_work(list: u32, invocation: u32) -> u32 {
    let found = find_work(own_lists(), list, place_count(), places_in_use(), params.room, invocation);
    enter_place(found.x);
    return found.y;
}

// Like `enter_work` for the living particles, but their invocations can have gaps between them.
fn enter_particle(invocation: u32) -> u32 {
    let place = min(invocation / params.room, places_in_use() - 1u);
    var found = vec2u(place, invocation - place * params.room);
    if !is_nearly_full(state[own_lists() + PARTICLE_LIST], places_in_use(), params.room) {
        found = find_work(own_lists(), PARTICLE_LIST, place_count(), places_in_use(), params.room, invocation);
    }
    enter_place(found.x);
    return found.y;
}

fn has_flag(flag: u32) -> bool {
    return (state[state_base + INSTANCE_FLAGS] & flag) != 0u;
}

fn is_running() -> bool {
    return has_flag(RUNNING);
}

fn instance_number() -> u32 {
    return state[state_base + INSTANCE_NUMBER];
}

fn scene_step() -> u32 {
    return scene_frame.step;
}

// Where an emitter outside effects has a seed, an instanced one has that seed's offset.
fn own_seed(offset: u32) -> u32 {
    return state[state_base + offset];
}

// A fault has one word for its particle: the place in the high bits, and the id's low bits below.
fn fault_key(id: u32) -> u32 {
    let id_bits = params.data[2].y;
    return (instance_place << id_bits) | (id & ((1u << id_bits) - 1u));
}
