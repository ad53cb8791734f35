// What the engine offers a module. These stand in for the real ones while a module is checked on its own.

alias pl_as_u32 = u32;
alias pl_as_cell = vec3i;

fn pl_fn_random() -> f32 { return 0.0; }
fn pl_fn_random_range(low: f32, high: f32) -> f32 { return 0.0; }
fn pl_fn_particle_random(key: u32) -> f32 { return 0.0; }
fn pl_fn_chain_random(key: u32) -> f32 { return 0.0; }
fn pl_fn_scene_distance(p: vec3f) -> f32 { return 0.0; }
fn pl_fn_scene_normal(p: vec3f) -> vec3f { return vec3f(); }
fn pl_fn_scene_surface(p: vec3f) -> vec4f { return vec4f(); }
fn pl_fn_scene_velocity(p: vec3f) -> vec3f { return vec3f(); }
fn pl_fn_assert(holds: bool) {}
fn pl_fn_debug_line(start: vec3f, end: vec3f, color: vec4f) {}
fn pl_fn_debug_point(place: vec3f, color: vec4f) {}
