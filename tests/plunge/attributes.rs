//! Attributes of every type, and inputs in every form.

use serde_json::json;

use crate::support::*;

const STATE_TYPE: &str = "struct Inner { on: bool, at: vec2i }
    struct State { weight: f32, inner: Inner, history: array<u32, 3> }";

#[test]
fn every_plain_type_is_stored_and_shared_between_modules() {
    let scene = burst(
        2,
        "particle_spawn = [{ module = 'first' }]\nparticle_update = [{ module = 'second' }]",
    );
    let first = format!(
        "{STATE_TYPE}
        var<particle> state: State = State(1.5, Inner(true, vec2i(-1, 2)), array(1, 2, 3));
        var<particle> frame: mat3x2f = mat3x2f(1, 2, 3, 4, 5, 6);
        var<particle> trail: array<vec3f, 2>;
        var<particle> odd: bool;
        var<particle> flags: vec3<bool> = vec3(true, false, true);
        fn main() {{ Particle.odd = Particle.id % 2 == 1; Particle.state.history[Particle.id] = 9; }}"
    );
    let second = format!("{}
        var<particle> state: Other;
        fn advance(state: Other) -> Other {{ var next = state; next.inner.at.x -= 1; next.inner.on = !next.inner.on; return next; }}
        fn main() {{
            Particle.state = advance(Particle.state);
            Particle.frame[1].y += 1;
            Particle.trail[Engine.step % 2].z += 2;
            Particle.flags.y = Particle.odd;
        }}", STATE_TYPE.replace("State", "Other"));
    let state = Project::new(&scene)
        .module("first", &first)
        .module("second", &second)
        .sim(3);
    assert_eq!(
        column(&state, "state")[1],
        json!({"weight": 1.5, "inner": {"on": false, "at": [-4, 2]}, "history": [1, 9, 3]})
    );
    assert_eq!(
        column(&state, "frame")[0],
        json!([[1.0, 2.0], [3.0, 7.0], [5.0, 6.0]])
    );
    assert_eq!(
        column(&state, "trail")[0],
        json!([[0.0, 0.0, 4.0], [0.0, 0.0, 2.0]])
    );
    assert_eq!(*column(&state, "odd"), json!([false, true]));
    assert_eq!(
        *column(&state, "flags"),
        json!([[true, false, true], [true, true, true]])
    );
}

#[test]
fn partial_conditional_and_pointer_writes_keep_the_rest() {
    let scene = burst(
        2,
        "particle_spawn = [{ wgsl = 'Particle.position = vec3f(1, 2, 3); Particle.size = 7;' }]\nparticle_update = [{ module = 'm' }]",
    );
    let code = "var<particle> heat: f32 = 10; var<particle> cold: f32; var<particle> looked_at: f32 = 2;
        fn inner(value: ptr<private, f32>) { *value += 1; }
        fn outer(unused: ptr<private, f32>, value: ptr<private, f32>) { if *unused > 0 { inner(value); } }
        fn main() {
            Particle.position.y = 5;
            if Particle.id == 1 && Engine.step == 0 { Particle.size = 8; }
            outer(&Particle.looked_at, &Particle.heat);
            let cold = &Particle.cold;
            *cold -= 1;
        }";
    let state = Project::new(&scene).module("m", code).sim(2);
    assert_eq!(column(&state, "position")[0], json!([1.0, 5.0, 3.0]));
    assert_eq!(*column(&state, "size"), json!([7.0, 8.0]));
    assert_eq!(
        [&column(&state, "heat")[0], &column(&state, "cold")[0]],
        [12.0, -2.0]
    );
    assert!(column(&state, "looked_at").is_null());
}

#[test]
fn only_written_attributes_take_memory() {
    let bytes = |update: &str| {
        let scene = burst(1, &format!("particle_update = [{update}]"));
        Project::new(&scene).lines("explain scene.toml --json")[0]["emitters"]["e"]["bytes_per_particle"].clone()
    };
    assert_eq!(bytes(""), 8, "id and age");
    assert_eq!(
        bytes(
            "{ wgsl = 'var<particle> big: mat4x4f; Particle.size = Particle.big[0].x + Particle.mass;' }"
        ),
        12
    );
    assert_eq!(
        bytes("{ wgsl = '@transient var<particle> t: vec4f; Particle.t.x = 1;' }"),
        8
    );
    assert_eq!(
        bytes(
            "{ module = 'initialize', lifetime = 1 }, { module = 'gravity' }, { module = 'solve_forces' }"
        ),
        36
    );
}

#[test]
fn transients_start_each_pass_afresh_and_can_be_watched() {
    let scene = burst(
        1,
        "particle_spawn = [{ module = 'initialize', lifetime = 2, mass = 2 }]
        particle_update = [{ module = 'gravity', acceleration = [0, -4, 0] }, { module = 'solve_forces' }]",
    );
    let states = Project::new(&scene)
        .lines("sim scene.toml --steps 30 --every 1 --attributes force,normalized_age,previous_position,position,size");
    assert_eq!(*column(&states[29], "force"), json!([[0.0, -8.0, 0.0]]));
    assert_eq!(*column(&states[29], "normalized_age"), json!([0.25]));
    assert_eq!(*column(&states[29], "size"), json!([0.1]));
    assert_eq!(
        column(&states[29], "previous_position"),
        column(&states[28], "position")
    );
    assert!(column(&states[29], "velocity").is_null());
}

#[test]
fn a_declaration_beats_a_built_in() {
    let code = "var<particle> mass: f32 = 4; var<particle> size: vec2u; var<particle> age: u32; var<particle> normalized_age: f32;
        fn random() -> u32 { return 7; }
        fn main() { Particle.size = vec2u(random(), u32(Particle.mass)); Particle.age += 2; Particle.normalized_age = 9; Particle.lifetime = 0.1; }";
    let states = Project::new(&burst(1, "particle_update = [{ module = 'm' }]"))
        .module("m", code)
        .every_step(6);
    assert_eq!(*column(&states[4], "size"), json!([[7, 4]]));
    assert_eq!(
        [
            &column(&states[4], "age")[0],
            &column(&states[4], "normalized_age")[0]
        ],
        [&json!(10), &json!(9.0)]
    );
    assert_eq!(states[5]["emitters"]["e"]["alive"], 0);
}

#[test]
fn inputs_take_literals_expressions_and_curves() {
    let code = "struct Pair { a: f32, b: vec2u }
        const BASE = 2.0;
        var<input> plain: f32 = BASE * 3; var<input> count: u32; var<input> tint: vec4f; var<input> pair: Pair;
        var<input> turn: mat2x2f; var<input> ramp: vec2f; var<input> length: f32; var<input> drawn: f32;
        struct All { plain: f32, was_given: bool, count: u32, tint: vec4f, pair: Pair, turn: mat2x2f, ramp: vec2f, length: f32, once: bool }
        var<particle> all: All;
        fn main() { Particle.all = All(plain, given(plain), count, tint, pair, turn, ramp, length * length(vec2f(3, 4)), drawn == drawn); }";
    let scene = "[user]\nn = 3\n".to_owned() + &burst(4, "[[emitter.particle_update]]\nmodule = 'm'
        count = 'User.n * 2'\ntint = '#ff800080'\npair = { b = [1, 2], a = 3 }\nturn = [[1, 2], [3, 4]]\nlength = '2'\ndrawn = 'random()'
        ramp = { at = 'Particle.id', curve = [[0.5, [10, 0]], [1.5, [20, 2]], [2, [0, 0]], [2, [5, 5]]] }");
    let state = Project::new(&scene).module("m", code).sim(1);
    let mut all = column(&state, "all")[1].clone();
    let tint = numbers(&all.as_object_mut().unwrap().remove("tint").unwrap());
    tint.iter()
        .zip([1.0, 0.215_861, 0.0, 128.0 / 255.0])
        .for_each(|(found, expected)| assert_near(*found, expected, 1e-6));
    assert_eq!(
        all,
        json!({"plain": 6.0, "was_given": false, "count": 6, "pair": {"a": 3.0, "b": [1, 2]},
        "turn": [[1.0, 2.0], [3.0, 4.0]], "ramp": [15.0, 1.0], "length": 10.0, "once": true})
    );
    assert_eq!(
        [0, 2, 3].map(|id| column(&state, "all")[id]["ramp"][0].clone()),
        [10.0, 5.0, 5.0]
    );
}

#[test]
fn items_are_placed_switched_and_found_in_the_nearest_folder() {
    let digit = |digit: u32| {
        format!(
            "var<particle> digits: u32; fn main() {{ Particle.digits = Particle.digits * 10 + {digit}; }}"
        )
    };
    let scene = burst(1, "particle_update = [{ module = 'gravity' }, { module = 'far' }, { module = 'far', name = 'off', enabled = false },
        { module = 'elsewhere/by_path.wgsl', before = 'gravity' }, { module = 'imports', after = 'gravity' }]");
    let imports = "import deep; fn digit() -> u32 { return 0; } fn main() { deep::push(deep::digit() + digit()); }";
    let project = Project::new(&scene)
        .module("a/b/gravity", &digit(1))
        .module("imports", imports);
    project.write("../modules/gravity.wgsl", &digit(9));
    project.write("../modules/far.wgsl", &digit(2));
    project.write("elsewhere/by_path.wgsl", &digit(3));
    project.write("modules/lib/deep.wgsl", "import deeper; fn digit() -> u32 { return deeper::FOUR; } fn push(n: u32) { Particle.digits = Particle.digits * 10 + n; }");
    project.write("modules/deeper.wgsl", "import deep; const FOUR = 4u;");
    assert_eq!(column(&project.sim(1), "digits")[0], 3142);
}
