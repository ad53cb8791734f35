//! USD stages. `scripts/check-exports` reads them with USD itself.

use crate::support::*;

fn stage(project: &Project, flags: &str) -> String {
    project.lines(&format!("sim scene.toml {flags} -o a.usda"));
    std::fs::read_to_string(project.path("a.usda")).unwrap()
}

/// The numbers of an attribute of a prim, at a step.
#[track_caller]
fn sample(stage: &str, prim: &str, attribute: &str, step: u32) -> Vec<f64> {
    let after = |text: &str, mark: String| text.split_once(&mark).expect(&mark).1.to_owned();
    let samples = after(
        &after(stage, format!("def {prim}")),
        format!(" {attribute}.timeSamples = {{"),
    );
    let list = after(samples.split_once('}').unwrap().0, format!(" {step}: ["));
    let words = list.split_once(']').unwrap().0.split([',', '(', ')', ' ']);
    words
        .filter(|word| !word.is_empty())
        .map(|word| word.parse().unwrap())
        .collect()
}

fn assert_all_near(found: &[f64], expected: &[f64]) {
    assert_eq!(found.len(), expected.len(), "{found:?}");
    found
        .iter()
        .zip(expected)
        .for_each(|(found, expected)| assert_near(*found, *expected, 1e-5));
}

#[test]
fn points_have_each_state_at_its_step() {
    let project = Project::new(
        "step_rate = 30\n[[emitter]]\nname = 'e'\ncapacity = 9\nstart = 0.1\nemitter_update = [{ module = 'spawn_rate', rate = 30 }]
        particle_spawn = [{ module = 'initialize', lifetime = 0.12, size = { random = [1, 2] }, color = [0.1, 0.2, 0.3, 0.4] }, { module = 'cone_velocity' },
            { wgsl = 'var<particle> heat: f32; Particle.heat = random();' }]\nparticle_update = [{ module = 'solve_forces' }]",
    );
    let text = stage(&project, "--steps 9 --every 3 --attributes heat");
    for line in [
        "upAxis = \"Y\"",
        "metersPerUnit = 1",
        "startTimeCode = 3",
        "endTimeCode = 9",
        "timeCodesPerSecond = 30",
    ] {
        assert!(text.lines().any(|own| own.trim() == line), "{line}");
    }
    assert!(!text.contains("lifetime"));
    for (state, step) in project
        .lines("sim scene.toml --steps 9 --every 3")
        .iter()
        .zip([3, 6, 9])
    {
        let own = |name: &str| sample(&text, "Points \"e\"", name, step);
        for (name, attribute) in [("points", "position"), ("velocities", "velocity")] {
            assert_all_near(
                &own(name),
                &Vec::from_iter(
                    vectors(column(state, attribute))
                        .iter()
                        .flat_map(|vector| vector.to_array()),
                ),
            );
        }
        for (name, attribute) in [("ids", "id"), ("widths", "size"), ("primvars:heat", "heat")] {
            assert_all_near(&own(name), &numbers(column(state, attribute)));
        }
        assert_eq!(own("ids").is_empty(), step == 3);
        assert_all_near(
            &own("primvars:displayColor"),
            &[0.1, 0.2, 0.3].repeat(own("ids").len()),
        );
        assert_all_near(
            &own("primvars:displayOpacity"),
            &[0.4].repeat(own("ids").len()),
        );
    }
}

#[test]
fn a_curve_ends_at_a_broken_link_and_a_branch_starts_at_its_parent() {
    let project = Project::new(
        "[[emitter]]\nname = 'e'\ncapacity = 6\nlinks = 6\nbranching = true\nemitter_spawn = [{ module = 'spawn_burst', count = 1 }]
        particle_spawn = [{ wgsl = '''Particle.position.x = f32(Particle.id); Particle.link_broken = Particle.id == 4;
            if Particle.id == 3 { Particle.parent_index = 1; }''' }]",
    );
    let text = stage(&project, "--steps 1");
    assert_eq!(
        sample(&text, "BasisCurves \"e\"", "curveVertexCounts", 1),
        [3.0, 2.0, 2.0]
    );
    assert_eq!(
        Vec::from_iter(
            sample(&text, "BasisCurves", "points", 1)
                .into_iter()
                .step_by(3)
        ),
        [0.0, 1.0, 2.0, 1.0, 3.0, 4.0, 5.0]
    );
}

#[test]
fn local_particles_and_instances_are_in_the_world_with_ids_of_their_own() {
    let project = Project::new(
        "[[effect]]\nname = 'hit'\nfrom = 'hit.toml'\ninstances = [{ position = [0, 5, 0] }, { rotation = [0, 0, 90], scale = 2 }]",
    );
    project.write("hit.toml", &burst(1, "space = 'local'\nposition = [1, 0, 0]\nparticle_spawn = [{ module = 'initialize', position = [1, 0, 0], size = 0.5 }, { wgsl = 'Particle.velocity.x = 3; Particle.orientation = vec4f(0.6, 0, 0, 0.8);' }]"));
    let text = stage(&project, "--steps 2");
    let own = |name: &str| {
        sample(
            text.split_once("def Scope \"hit\"").unwrap().1,
            "Points \"e\"",
            name,
            2,
        )
    };
    assert_all_near(&own("points"), &[2.0, 5.0, 0.0, 0.0, 4.0, 0.0]);
    assert_all_near(&own("velocities"), &[3.0, 0.0, 0.0, 0.0, 6.0, 0.0]);
    assert_eq!(
        [own("widths"), own("ids")],
        [[0.5, 1.0], [0.0, 2_f64.powi(32)]]
    );
    // USD puts the real part first. The second is (1 + k) / √2 times (0.8 + 0.6 i).
    let turned = [0.8, 0.6, 0.6, 0.8].map(|part| part / 2_f64.sqrt());
    assert_all_near(
        &own("primvars:orientation"),
        &[[0.8, 0.6, 0.0, 0.0], turned].concat(),
    );
    assert_eq!(own("primvars:instance"), [0.0, 1.0]);
    for declaration in [
        " quatf[] primvars:orientation ",
        " int[] primvars:instance ",
    ] {
        assert!(text.contains(declaration), "{declaration}");
    }
}

#[test]
fn any_name_becomes_an_identifier_of_its_own_and_stays_whole_as_a_string() {
    let emitters = ["'a b'", "'a_b'", "'1\"\\é'"].map(|name| burst(1, "").replace("'e'", name));
    let text = stage(&Project::new(&emitters.concat()), "--steps 1");
    for (identifier, name) in [("a_b_2", "a b"), ("a_b", "a_b"), ("_1___", "1\\\"\\\\é")] {
        assert!(
            text.contains(&format!(
                "def Points \"{identifier}\" (\n        customData = {{ string name = \"{name}\" }}"
            )),
            "{text}"
        );
    }
}
