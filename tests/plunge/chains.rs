//! Stages, substeps, chains and readers.

use serde_json::json;

use crate::faults::fault_of;
use crate::support::*;

fn chains(links: u32, count: u32, rest: &str) -> String {
    format!(
        "[[emitter]]\nname = 'e'\nlinks = {links}\ncapacity = {}\nemitter_spawn = [{{ module = 'spawn_burst', count = {count} }}]\n{rest}\n",
        links * count
    )
}

#[test]
fn substeps_and_iterations_run_in_order() {
    let log = |digit: &str| {
        format!(
            "[{{ wgsl = 'var<particle> log: u32; Particle.log = Particle.log * 10 + {digit};' }}]"
        )
    };
    let scene = burst(1, &format!("substeps = 2\nparticle_update = {}
        [[emitter.stage]]\nname = 'a'\niterations = 2\nmodules = {}
        [[emitter.stage]]\nname = 'b'\nmodules = [{{ wgsl = 'var<particle> clock: vec3f; Particle.clock = vec3f(Engine.dt, Engine.time, Particle.age) * 120;' }}]",
        log("7 + Engine.substep"), log("Engine.iteration")));
    let state = Project::new(&scene).sim(1);
    assert_eq!(column(&state, "log")[0], 701_801);
    numbers(&column(&state, "clock")[0])
        .iter()
        .zip([1.0, 1.0, 2.0])
        .for_each(|(found, expected)| assert_near(*found, expected, 1e-5));
}

#[test]
fn iterations_take_every_form() {
    let scene = |iterations: &str| {
        "[user]\nn = 100\n".to_owned()
            + &burst(
                1,
                &format!(
                    "[[emitter.stage]]\nname = 's'\niterations = {iterations}
        modules = [{{ wgsl = 'var<particle> runs: u32; Particle.runs++;' }}]"
                ),
            )
    };
    for (iterations, runs) in [
        ("0", 0),
        ("'User.n'", 300),
        ("'Engine.step + 1'", 6),
        ("{ at = 'Engine.step', curve = [[0, 0], [2, 80]] }", 120),
    ] {
        assert_eq!(
            column(&Project::new(&scene(iterations)).sim(3), "runs")[0],
            runs,
            "{iterations}"
        );
    }
    assert_eq!(
        fault_of(&scene("'User.n + 1'"))["faults"][0]["kind"],
        "iteration_limit"
    );
}

#[test]
fn chains_are_born_and_die_whole() {
    let scene = "[[emitter]]\nname = 'e'\nlinks = 3\ncapacity = 9\nemitter_update = [{ wgsl = 'Emitter.spawn_count = 2;' }]
        particle_spawn = [{ wgsl = '''Particle.lifetime = select(0.0, 0.05, Particle.link_index == 0);
            var<particle> facts: vec4f; Particle.facts = vec4f(f32(Particle.ribbon_id), f32(Particle.link_index), Particle.link_order, chain_random(1));''' }]
        particle_update = [{ wgsl = 'Particle.alive = Particle.id != 3 && Particle.link_index != 2;' }]";
    let states = Project::new(scene).every_step(3);
    let ids = |chains: &[u32]| {
        json!(
            chains
                .iter()
                .flat_map(|chain| 3 * chain..3 * chain + 3)
                .collect::<Vec<_>>()
        )
    };
    assert_eq!(
        [0, 1, 2].map(|step| column(&states[step], "id").clone()),
        [ids(&[0]), ids(&[0, 2, 3]), ids(&[2, 3])]
    );
    assert_eq!(states[2]["emitters"]["e"]["dropped"], 6);
    let facts: Vec<Vec<f64>> = column(&states[2], "facts")
        .as_array()
        .unwrap()
        .iter()
        .map(numbers)
        .collect();
    assert_eq!(
        [&facts[1][..3], &facts[5][..3]],
        [[2.0, 1.0, 0.5], [3.0, 2.0, 1.0]]
    );
    assert!(facts[0][3] == facts[2][3] && facts[0][3] != facts[3][3]);
}

#[test]
fn neighbours_in_a_chain_are_seen_as_the_pass_found_them() {
    let scene = chains(4, 2, "particle_spawn = [{ wgsl = 'var<particle> n: u32 = 100; Particle.n = Particle.id;' }]
        [[emitter.stage]]\nname = 'shift'\niterations = 2
        modules = [{ wgsl = 'Particle.n = Parent.n; Particle.size = f32(Parent.exists) + 2 * f32(Child.exists) + 10 * f32(Child.link_index);' }]");
    let state = Project::new(&scene).sim(1);
    assert_eq!(
        *column(&state, "n"),
        json!([100, 100, 0, 1, 100, 100, 4, 5])
    );
    assert_eq!(
        numbers(column(&state, "size"))[4..],
        [12.0, 23.0, 33.0, 1.0]
    );
}

#[test]
fn a_stage_over_chains_sees_its_own_writes() {
    let code = "struct Tag { on: bool, sum: u32 } var<particle> tag: Tag; @transient var<particle> scratch: vec2f = vec2f(1, 2);
        fn main() {
            var order: array<u32, Chain.count>;
            for (var i = 1; Chain[i - 1].link_order < 1; i++) {
                order[i] = u32(i);
                Chain[i].tag.sum = Chain[Chain[i].link_index - 1].tag.sum + Chain[order[i]].id;
                Chain[i].tag.on = !Chain[i - 1].tag.on;
                Chain[i].scratch.x += Chain[i - 1].scratch.x;
                if i == 2 { Chain[i].position.y -= Chain[i].scratch.x * Chain[0].scratch.y; }
            }
            Chain[0].alive = Chain[0].ribbon_id != 1;
        }";
    let scene = chains(
        3,
        40,
        "[[emitter.stage]]\nname = 's'\nover = 'chains'\nmodules = [{ module = 'm' }]",
    );
    let state = Project::new(&scene).module("m", code).sim(2);
    assert_eq!(state["emitters"]["e"]["alive"], 117);
    assert_eq!(
        column(&state, "tag").as_array().unwrap()[115..],
        [
            json!({"on": true, "sum": 118}),
            json!({"on": false, "sum": 237})
        ]
    );
    assert_eq!(column(&state, "position")[116], json!([0.0, -12.0, 0.0]));
}

#[test]
fn a_fault_in_a_chain_names_its_particle() {
    let scene = chains(4, 3, "substeps = 2\n[[emitter.stage]]\nname = 's'\nover = 'chains'\niterations = 3\nmodules = [
        { name = 'bad', wgsl = 'if Chain[0].id == 8 && Engine.iteration == 1 && Engine.substep == 1 { Chain[2].size /= f32(Engine.step); }' },
        { wgsl = 'Chain[0].size += Chain[2].size;' }]");
    let fault = &fault_of(&scene)["faults"][0];
    assert_eq!(
        [&fault["module"], &fault["stage"], &fault["particle"]],
        [&json!("bad"), &json!("s"), &json!(10)]
    );
}

const SOURCE: &str = "[[emitter]]\nname = 'source'\ncapacity = 900\nemitter_update = [{ wgsl = 'Emitter.spawn_count = 70;' }]
    particle_update = [{ wgsl = '''Particle.position = vec3f(f32(Particle.id), f32(Engine.step), 0); Particle.alive = random() > 0.1;''' }]\n";
const LOOK: &str = "var<input> source: Reader; var<particle> saw: vec4f;
    fn main() {
        let id = source.id_at(Particle.id);
        Particle.saw = vec4f(source[id].position.xy + source[id].mass - 1, f32(source.count), f32(source.has(Particle.id)));
    }";

fn looker(name: &str) -> String {
    burst(
        600,
        "particle_update = [{ module = 'look', source = 'source' }]",
    )
    .replace("'e'", &format!("'{name}'"))
}

/// Checks an emitter that looked at the source while it held these ids, as they were in that step.
fn assert_saw(state: &serde_json::Value, emitter: &str, ids: &[f64], step: f64) {
    for (index, saw) in state["emitters"][emitter]["particles"]["saw"]
        .as_array()
        .unwrap()
        .iter()
        .enumerate()
    {
        let position = ids.get(index).map_or([0.0, 0.0], |id| [*id, step]);
        assert_eq!(
            numbers(saw),
            [
                position[0],
                position[1],
                ids.len() as f64,
                f64::from(ids.contains(&(index as f64)))
            ]
        );
    }
}

#[test]
fn readers_see_other_emitters_as_they_last_finished() {
    let states = Project::new(&(looker("early") + SOURCE + &looker("late")))
        .module("look", LOOK)
        .every_step(12);
    let mut ids = numbers(&states[10]["emitters"]["source"]["particles"]["id"]);
    assert_saw(&states[11], "early", &ids, 10.0);
    ids.extend((770..840).map(f64::from));
    assert_saw(&states[11], "late", &ids, 11.0);
}

#[test]
fn a_reader_can_be_added_to_a_running_scene() {
    let project = Project::new(SOURCE).module("look", LOOK);
    let mut live = project.live();
    let ids = numbers(&live.step(11)["emitters"]["source"]["particles"]["id"]);
    project.write("scene.toml", &(looker("early") + SOURCE));
    live.reloaded();
    assert_saw(&live.step(1), "early", &ids, 10.0);
}

#[test]
fn every_group_can_read_its_own_emitter_from_before_the_pass() {
    let total = "var<input> all: Reader; var sum = 0.0; for (var i = 0u; i < all.count; i++) { sum += all[all.id_at(i)].size; }";
    let scene = format!("[system]\nupdate = [{{ all = 'e', wgsl = 'var<system> sum: f32; {total} System.sum = sum;' }}]
        [[emitter]]\nname = 'e'\ncapacity = 9\nemitter_update = [{{ wgsl = 'Emitter.spawn_count = 2;' }}]
        particle_spawn = [{{ wgsl = '{total} Particle.size = sum + 1;' }}]\nparticle_update = [{{ wgsl = '{total} Particle.size += sum;' }}]");
    let state = Project::new(&scene).sim(2);
    assert_eq!(
        (column(&state, "size"), &state["system"]["sum"]),
        (&json!([23.0, 23.0, 27.0, 27.0]), &json!(6.0))
    );
}

#[test]
fn a_reader_finds_particles_by_their_place_in_order_of_birth() {
    let probe = "var<input> others: Reader; var<particle> seen: vec2u; var<particle> tag: u32 = 99;
        Particle.tag = 10 * Particle.id; Particle.alive = Particle.id != 1;
        Particle.seen = vec2u(others.at(others.index_of(Particle.id) + 1).tag, others.index_of(1));";
    let state = Project::new(&burst(
        4,
        &format!("particle_update = [{{ wgsl = '''{probe}''' }}]"),
    ))
    .sim(2);
    assert_eq!(
        column(&state, "seen"),
        &serde_json::json!([[20, u32::MAX], [30, u32::MAX], [99, u32::MAX]])
    );
}
