// What the engine offers a module. These stand in for the real ones while a module is checked on its own.

alias pl_as_u32 = u32;

fn pl_fn_random() -> f32 { return 0.0; }
fn pl_fn_random_range(low: f32, high: f32) -> f32 { return 0.0; }
fn pl_fn_particle_random(key: u32) -> f32 { return 0.0; }
fn pl_fn_chain_random(key: u32) -> f32 { return 0.0; }
