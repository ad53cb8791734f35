// Stands in for instances.wgsl outside an effect.

const INSTANCED = false;
const PLACE_GROUP_SIZE = 1u;
const instance_place = 0u;
const state_base = 0u;
const atomics_base = 0u;
const shared_base = 0u;
const first_slot = 0u;

fn enter_place(place: u32) {}
fn enter_used_place(place: u32) -> bool { return true; }
fn own_lists() -> u32 { return 0u; }
fn enter_work(list: u32, invocation: u32) -> u32 { return invocation; }
fn enter_particle(invocation: u32) -> u32 { return invocation; }
fn places_in_use() -> u32 { return 1u; }
fn is_running() -> bool { return true; }
fn instance_number() -> u32 { return 0u; }
fn scene_step() -> u32 { return frame.step; }
fn own_seed(seed: u32) -> u32 { return seed; }
fn fault_key(id: u32) -> u32 { return id; }
