//! Steps, births, deaths and random numbers.

use std::collections::BTreeSet;

use serde_json::json;

use crate::support::*;

#[test]
fn a_throw_follows_semi_implicit_euler() {
    let scene = burst(
        1,
        "particle_spawn = [{ wgsl = 'Particle.velocity = vec3f(2, 5, 0); Particle.mass = 3;' }]
        particle_update = [{ module = 'gravity' }, { module = 'solve_forces' }]",
    );
    let state = Project::new(&scene).sim(90);
    let (position, velocity) = (
        vectors(column(&state, "position"))[0],
        vectors(column(&state, "velocity"))[0],
    );
    assert_near(velocity.y, 5.0 - 9.81 * 1.5, 1e-4);
    assert_near(position.x, 3.0, 1e-4);
    assert_near(
        position.y,
        5.0 * 1.5 - 9.81 * (90.0 * 91.0 / 2.0) / 3600.0,
        1e-4,
    );
}

#[test]
fn awkward_capacities_fill_exactly_and_count_the_overflow() {
    let emitter = |capacity: u32| {
        format!(
            "[[emitter]]\nname = 'c{capacity}'\ncapacity = {capacity}
        emitter_update = [{{ wgsl = 'Emitter.spawn_count += 100;' }}]
        particle_update = [{{ wgsl = 'var<particle> twice: u32; Particle.twice = 2 * Particle.id;' }}]\n"
        )
    };
    let state = Project::new(&[1, 63, 65, 257].map(emitter).concat()).sim(3);
    for capacity in [1, 63, 65, 257] {
        let emitter = &state["emitters"][format!("c{capacity}")];
        assert_eq!(
            [&emitter["alive"], &emitter["spawned"], &emitter["dropped"]],
            [capacity, capacity, 300 - capacity]
        );
        assert_eq!(
            emitter["particles"]["twice"],
            json!((0..capacity).map(|id| 2 * id).collect::<Vec<_>>())
        );
    }
}

#[test]
fn an_absurd_spawn_count_does_not_wrap() {
    let scene = "[[emitter]]\nname = 'e'\ncapacity = 5\nemitter_update = [{ wgsl = 'Emitter.spawn_count = 0xffffffffu;' }]";
    let emitter = &Project::new(scene).sim(3)["emitters"]["e"];
    assert_eq!([&emitter["alive"], &emitter["dropped"]], [5, u32::MAX]);
}

#[test]
fn lifetimes_last_whole_steps_without_drift() {
    let scene = burst(
        600,
        "particle_spawn = [{ wgsl = 'Particle.lifetime = f32(Particle.id + 1) / 60.0;' }]",
    );
    let states = Project::new(&scene).lines("sim scene.toml --steps 600 --every 1 --attributes id");
    for (taken, state) in (1..).zip(&states) {
        assert_eq!(state["emitters"]["e"]["alive"], 600 - taken);
    }
}

#[test]
fn churn_matches_a_plain_model() {
    let scene = "[[emitter]]\nname = 'e'\ncapacity = 700
        emitter_update = [{ wgsl = 'Emitter.spawn_count += Engine.step * 37 % 190;' }]
        particle_spawn = [{ wgsl = '''var<particle> tag: vec3u; Particle.tag = Particle.id * vec3u(3, 5, 7);
            Particle.position.x = f32(Particle.id); Particle.lifetime = f32(1 + Particle.id * 7 % 23) / 60.0;''' }]
        particle_update = [{ wgsl = 'if (Particle.id + Engine.step) % 29 == 0 { Particle.alive = false; }' }]";
    let (mut living, mut spawned, mut dropped) = (Vec::<(u32, u32)>::new(), 0, 0);
    for (step, state) in (0u32..).zip(Project::new(scene).every_step(70)) {
        let wanted = step * 37 % 190;
        let births = wanted.min(700 - living.len() as u32);
        living.extend((spawned..spawned + births).map(|id| (id, step)));
        (spawned, dropped) = (spawned + births, dropped + wanted - births);
        living.retain(|(id, born)| step + 1 - born < 1 + id * 7 % 23 && (id + step) % 29 != 0);

        let ids = || living.iter().map(|(id, _)| *id);
        assert_eq!(*column(&state, "id"), json!(ids().collect::<Vec<_>>()));
        assert_eq!(
            *column(&state, "tag"),
            json!(ids().map(|id| [3 * id, 5 * id, 7 * id]).collect::<Vec<_>>())
        );
        assert!(
            vectors(column(&state, "position"))
                .iter()
                .map(|position| position.x)
                .eq(ids().map(f64::from))
        );
        assert_eq!(state["emitters"]["e"]["dropped"], dropped);
    }
    assert!(dropped > 0);
}

#[test]
fn one_and_eight_driver_threads_give_the_same_bits() {
    let project = Project::new("");
    let run = |threads| {
        project
            .command("sim fountain --steps 150 --every 50")
            .env("LP_NUM_THREADS", threads)
            .output()
            .unwrap()
    };
    let (one, eight) = (run("1"), run("8"));
    let last = &json_lines(&one)[2]["emitters"]["sparks"];
    assert!(
        last["alive"].as_u64() > Some(1000) && last["spawned"].as_u64() > last["alive"].as_u64()
    );
    assert!(one.stdout == eight.stdout);
}

#[test]
fn the_groups_run_in_order_and_see_each_other() {
    let scene = "step_rate = 10\n[user]\nscale = 3\nramp = { curve = [[0, 0], [2, 20]] }
        [system]
        spawn = [{ wgsl = 'var<system> starts: u32; System.starts += 1;' }]
        update = [{ wgsl = 'var<system> beat: f32; System.beat = User.scale * System.age;' }]
        [[emitter]]\nname = 'e'\ncapacity = 99\nstart = 0.5\nstop = 0.8
        emitter_spawn = [{ wgsl = 'var<emitter> began: u32; Emitter.began = Engine.step; Emitter.spawn_count += 2;' }]
        emitter_update = [{ wgsl = 'var<emitter> echo: f32; Emitter.echo = System.beat + 1; Emitter.spawn_count += 1;' }]
        particle_update = [{ wgsl = 'var<particle> saw: vec4f; Particle.saw = vec4f(Emitter.echo, Engine.time, Engine.dt, User.ramp);' }]";
    let state = Project::new(scene).sim(10);
    assert_eq!((&state["step"], &state["time"]), (&json!(10), &json!(1.0)));
    assert_eq!(
        state["system"],
        json!({"age": 1.0, "starts": 1, "beat": 3.0})
    );
    assert_eq!(
        state["emitters"]["e"]["attributes"],
        json!({"age": 0.5, "began": 5, "echo": 4.0})
    );
    assert_eq!(*column(&state, "age"), json!([0.5, 0.5, 0.5, 0.4, 0.3]));
    assert_eq!(column(&state, "saw")[0], json!([4.0, 0.9, 0.1, 9.0]));
}

#[test]
fn random_numbers_are_even_and_belong_to_their_item() {
    let scene = |seed: u32, before: &str| {
        format!("seed = {seed}\n{}", burst(4000, &format!("particle_update = [{before}
        {{ name = 'dice', wgsl = 'var<particle> roll: vec3f; Particle.roll = vec3f(random(), random(), particle_random(4));' }}]")))
    };
    let rolls = |scene: String, steps| vectors(column(&Project::new(&scene).sim(steps), "roll"));
    let first = rolls(scene(1, ""), 1);
    assert!(
        first
            .iter()
            .all(|roll| roll.min_element() >= 0.0 && roll.max_element() < 1.0)
    );
    assert_near(mean(first.iter().map(|roll| roll.x)), 0.5, 0.02);
    assert_near(
        mean(first.iter().map(|roll| (roll.z - 0.5).powi(2))),
        1.0 / 12.0,
        0.005,
    );
    assert_near(
        mean(first.iter().map(|roll| (roll.x - 0.5) * (roll.y - 0.5))),
        0.0,
        0.005,
    );
    assert_near(
        mean(
            first
                .windows(2)
                .map(|pair| (pair[0].x - 0.5) * (pair[1].x - 0.5)),
        ),
        0.0,
        0.005,
    );
    assert!(
        first
            .iter()
            .map(|roll| roll.x.to_bits())
            .collect::<BTreeSet<_>>()
            .len()
            > 3990
    );

    assert_eq!(
        first,
        rolls(scene(1, "{ wgsl = 'Particle.size = random();' },"), 1)
    );
    assert!(
        first
            .iter()
            .zip(rolls(scene(2, ""), 1))
            .all(|(a, b)| a.x != b.x && a.z != b.z)
    );
    assert!(
        first
            .iter()
            .zip(rolls(scene(1, ""), 2))
            .all(|(a, b)| a.x != b.x && a.z == b.z)
    );
}

#[test]
fn an_emitter_too_large_for_one_buffer_behaves_like_one_that_fits() {
    // 1 KiB each makes pages of 131,072. The lifetimes leave gaps in both, and the rate overfills them.
    let scene = |ballast: u32| {
        format!("[[emitter]]\nname = 'e'\ncapacity = 140000\nemitter_update = [{{ module = 'spawn_rate', rate = 3000000 }}]
        particle_spawn = [{{ wgsl = '''var<particle> ballast: array<vec4f, {ballast}>; Particle.ballast[0].x = 1; Particle.lifetime = 0.15 * random();
            Particle.position = vec3f(f32(Engine.spawn_index), f32(Engine.spawn_total), random());''' }}]
        particle_update = [{{ wgsl = 'Particle.position.z += Emitter.age;' }}]")
    };
    let [small, large] = [1, 63].map(|ballast| Project::new(&scene(ballast)));
    assert!(
        String::from_utf8(large.run("explain scene.toml").stdout)
            .unwrap()
            .contains("room for 131072")
    );
    let [small, large] = [small, large].map(|project| {
        project
            .lines("sim scene.toml --steps 6 --attributes position")
            .remove(0)
    });
    assert!(small == large && small["emitters"]["e"]["dropped"].as_u64() > Some(0));
}
