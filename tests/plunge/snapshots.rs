//! Whole diagnostics, as `plunge check` prints them. The expected text is in `tests/snapshots/diagnostics`.

use crate::support::*;

#[track_caller]
fn assert_report(name: &str, project: &Project) {
    let report = stderr(&project.run("check scene.toml"))
        .replace(ROOT, "<plunge>")
        .replace('\\', "/");
    insta::with_settings!({
        snapshot_path => "../snapshots/diagnostics",
        prepend_module_to_snapshot => false,
        omit_expression => true,
    }, { insta::assert_snapshot!(name, report) });
}

fn emitter(rest: &str) -> Project {
    Project::new(&format!("[[emitter]]\nname = 'e'\ncapacity = 8\n{rest}\n"))
}

fn with_module(code: &str) -> Project {
    emitter("particle_update = [{ module = 'mine' }]").module("mine", code)
}

#[test]
fn mistakes_in_scenes() {
    assert_report(
        "toml_syntax",
        &emitter("particle_update = [{ module = 'drag' ]"),
    );
    assert_report(
        "unknown_keys",
        &emitter(
            "substep = 2\nrenderer = [{ type = 'sprit' }, { type = 'tube', side = 4 }]\n[camera]\nfov = 500",
        ),
    );
    assert_report(
        "inputs",
        &emitter(
            "particle_update = [
  { module = 'graviti' },
  { module = 'drag', drg = 1 },
  { module = 'mine', sped = 1 },
  { module = 'mine', speed = [1, 2] },
  { module = 'mine', speed = 'Particle.position' },
  { module = 'mine' },
]",
        )
        .module(
            "mine",
            "var<input> speed: f32;\nfn main() { Particle.size = speed; }\n",
        ),
    );
    assert_report(
        "other_emitters",
        &emitter(
            "particle_update = [{ wgsl = 'var<input> other: Reader; Particle.size = other[0].hat;', other = 'f' }]
on_event = [{ source = 'g', event = 'death' }, { source = 'f', event = 'collision' }]
[[emitter]]\nname = 'f'\ncapacity = 1\nparticle_update = [{ wgsl = 'var<particle> heat: f32;' }]",
        ),
    );
    let project = Project::new(
        "[[emitter]]\nname = 'e'\nfrom = 'parent.toml'\noverride = { drg = { drag = 1 } }\n",
    );
    project.write(
        "parent.toml",
        "capacity = 7\nlinks = 2\nparticle_update = [{ module = 'drag' }]\n",
    );
    assert_report("inheritance", &project);
    let project = emitter(
        "particle_spawn = [{ wgsl = 'Particle.size = Data.rows[0].mas + Data.row[0].x;' }]
renderer = [{ type = 'sprite', texture = 'missing.png' }]\n[data]\nrows = 'rows.csv'\nsong = 'song.xyz'",
    );
    project.write("rows.csv", "mass,x\n1,2\n");
    assert_report("data", &project);
    assert_report(
        "too_large",
        &emitter(
            "grid = [{ name = 'air', resolution = [250, 250, 250] }]
stage = [{ name = 's', over = 'air', modules = [{ wgsl = 'var<cell> flow: vec4f; Cell.flow.x = 1.0;' }] }]",
        ),
    );
    assert_report(
        "filter",
        &emitter("[overlay]\ncolor = 'velocty'\nfilter = 'Particle.position'"),
    );
}

#[test]
fn mistakes_in_modules() {
    assert_report(
        "wgsl_errors",
        &with_module(
            "fn main() {
    let speed = length(velocity);
    Particle.size = vec2f(1.0);
    Particle.mass = randm();
    Particle.rotation = 1.0
    return;
}\n",
        ),
    );
    assert_report(
        "namespaces",
        &with_module(
            "fn main() {
    Particle.id = 1u;
    Emitter.age = Parent.mass;
    Particle.size = Particle.veloctiy.x + User.wind + Cell.position.x;
}\n",
        ),
    );
    assert_report(
        "imports",
        &with_module("import helpers;\nfn main() { Particle.size = helpers::hlaf(1.0) + noise::value(vec3f()); }\n")
            .module("helpers", "fn half(x: f32) -> f32 { return x / 2.0; }\n"),
    );
    assert_report(
        "declarations",
        &emitter("particle_update = [{ module = 'a' }, { module = 'b' }]")
            .module(
                "a",
                "var<particle> heat: f32 = 1.0;\nvar<system> beat: f32 = 1.0;\nfn main() {}\n",
            )
            .module(
                "b",
                "var<particle> heat: vec2f;\nvar<system> beat: f32 = 2.0;\nfn main() {}\n",
            ),
    );
    assert_report(
        "warnings",
        &emitter(
            "particle_update = [{ module = 'solve_forces' }, { module = 'gravity' }]
stage = [{ name = 'late', modules = [{ wgsl = 'Particle.size = Particle.force.x;' }] }]",
        ),
    );
    assert_report(
        "standard_module_misplaced",
        &emitter("emitter_update = [{ module = 'solve_forces' }]"),
    );
}
