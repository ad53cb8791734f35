//! Errors point at what the user wrote. A `§` in a case marks where each diagnostic must be.

use crate::support::*;

const USES_MODULE: &str =
    "[[emitter]]\nname = 'e'\ncapacity = 1\nparticle_update = [{ module = 'm' }]";

/// Checks a project whose files hold one marker for each message, in order.
#[track_caller]
fn check(files: &[(&str, &str)], messages: &[&str]) {
    let project = Project::new(USES_MODULE);
    let mut places = Vec::new();
    for (path, marked) in files {
        project.write(path, &marked.replace('§', ""));
        for (offset, _) in marked.match_indices('§') {
            let before = marked[..offset].replace(['§', '\u{feff}'], "");
            places.push(format!(
                "{path}:{}:{} ",
                before.matches('\n').count() + 1,
                before.rsplit('\n').next().unwrap().chars().count() + 1
            ));
        }
    }
    let found = project.check("scene.toml");
    assert_eq!(
        (found.len(), places.len()),
        (messages.len(), messages.len()),
        "{found:#?}"
    );
    for ((found, place), message) in found.iter().zip(places).zip(messages) {
        assert!(
            found.starts_with(&place) && found.contains(message) && !found.contains("pl_"),
            "expected {place}… {message}\nfound {found}"
        );
    }
}

#[track_caller]
fn module(code: &str, messages: &[&str]) {
    check(&[("modules/m.wgsl", code)], messages);
}

#[track_caller]
fn emitter(keys: &str, messages: &[&str]) {
    check(
        &[(
            "scene.toml",
            &format!("[user]\nwind = [1, 0, 0]\n[[emitter]]\nname = 'e'\ncapacity = 4\n{keys}"),
        )],
        messages,
    );
}

#[test]
fn misspellings_get_suggestions() {
    module(
        "fn main() {\n    §Particle.velocty.x = §Engine.td;\n}",
        &["did you mean `velocity`?", "did you mean `dt`?"],
    );
    module(
        "var<input> cooling = 1.0;\nfn main() { Particle.size = §coolng; Particle.mass = §lenght(Particle.position); _ = §velocity; }",
        &[
            "did you mean `cooling`?",
            "did you mean `length`?",
            "did you mean `Particle.velocity`?",
        ],
    );
    module("import §noize;\nfn main() {}", &["did you mean `noise`?"]);
    module(
        "import noise;\nfn main() { _ = §noise::curls(vec3f()); }",
        &["did you mean `curl`?"],
    );
    module(
        "var<§partcle> a: f32;\n@§rang(0, 1) var<input> b = 1.0;\nfn main() {}",
        &["did you mean `particle`?", "did you mean `range`?"],
    );
    emitter(
        "§particle_updte = []\nparticle_spawn = [{ module = §'gravty' }, { module = 'drag', §drg = 1, §enabld = true }, { wgsl = '_ = §User.wnd;' }]",
        &[
            "did you mean `particle_update`?",
            "did you mean `gravity`?",
            "did you mean `drag`?",
            "did you mean `enabled`?",
            "did you mean `wind`?",
        ],
    );
    check(
        &[(
            "scene.toml",
            "[[emitter]]\nname = 'e'\n§capacty = 1\n[[emitter.renderer]]\ntype = §'sprit'",
        )],
        &["did you mean `capacity`?", "did you mean `sprite`?"],
    );
}

#[test]
fn every_independent_error_is_reported_once() {
    module(
        "fn helper() -> f32 { return §missing; }\nfn other(v: vec2f) {}\nfn main() {\n    let a = §nothing;\n    Particle.size = a + helper();\n    §Particle.mass = Particle.position;\n    if true { §other(Particle.position); }\n    §System.age = 1.0;\n}",
        &[
            "unknown name `missing`",
            "unknown name `nothing`",
            "expected `f32`, found `vec3<f32>`",
            "argument 1 of `other` must be `vec2<f32>`",
            "cannot write `System.age`",
        ],
    );
    check(
        &[
            (
                "modules/a.wgsl",
                "var<particle> heat: §f33;\nfn main() { Particle.heat = 1.0; }",
            ),
            (
                "modules/b.wgsl",
                "fn main() {\n    Particle.size = Particle.heat;\n    Particle.mass = §1.0\n    Particle.size = 2.0;\n}",
            ),
            (
                "scene.toml",
                "seed = §-1\n[[emitter]]\nname = 'e'\ncapacity = §0\nparticle_update = [{ module = 'a' }, { module = 'b' }, { module = 'b' }]",
            ),
        ],
        &[
            "did you mean `f32`?",
            "expected `;`",
            "`seed` must be",
            "`capacity` must be a whole number",
        ],
    );
}

#[test]
fn errors_inside_toml_strings_have_their_own_line_and_column() {
    emitter(
        "particle_update = [{ wgsl = \"/* é\\t\\u00e9 */\\n _ = §nope;\" }]",
        &["unknown name `nope`"],
    );
    emitter(
        "particle_update = [{ wgsl = '''\n  let a = 1.0;\n  Particle.size = a + §b;\n''' }]",
        &["unknown name `b`"],
    );
    emitter(
        "particle_update = [{ wgsl = \"\"\"\r\n  let a = \\\r\n     1.0; _ = §c;\"\"\" }]",
        &["unknown name `c`"],
    );
    emitter(
        "particle_update = [{ module = 'drag', drag = '2.0 * §Particle.heat' }, { module = 'drag', drag = '§User.wind' }]",
        &[
            "unknown attribute `Particle.heat`",
            "`drag` is `f32`, but this expression is `vec3f`",
        ],
    );
    emitter(
        "particle_update = [{ module = 'drag', drag = { curve = [[0, 1]], at = 'sin(§t)' } }]",
        &["unknown name `t`"],
    );
    module(
        "\u{feff}fn main() { _ = §a; }\r\n\tfn f() { _ = §b; }",
        &["`a`", "`b`"],
    );
}

#[test]
fn groups_keep_to_their_namespaces() {
    module(
        "var<emitter> n: f32;\nfn helper() {\n    §Emitter.n += 1.0;\n}\nfn main() { helper(); }",
        &["a particle stack cannot write `Emitter.n`"],
    );
    module(
        "fn put(p: ptr<private, f32>) { *p = 1.0; }\nfn get_it(p: ptr<private, f32>) -> f32 { return *p; }\nfn main() {\n    _ = get_it(&System.age);\n    §put(&System.age);\n}",
        &["cannot write `System.age`"],
    );
    module(
        "var<input> k = 1.0;\nfn main() { §k = 2.0; §Particle.id = 1u; §Engine.dt = 0.0; }",
        &[
            "the input `k` is read-only",
            "`Particle.id` is read-only",
            "cannot write `Engine.dt`",
        ],
    );
    emitter(
        "emitter_update = [{ wgsl = '_ = §Particle.age;' }, { module = 'spawn_rate', rate = '§Particle.size' }]\n[system]\nupdate = [{ wgsl = '_ = §Emitter.age; §User.wind.x = 1.0;' }]",
        &[
            "an emitter stack cannot use `Particle.age`",
            "cannot use `Particle.size`",
            "a system stack cannot use `Emitter.age`",
            "cannot write `User.wind`",
        ],
    );
    emitter(
        "particle_update = [{ module = §'spawn_burst' }]",
        &["a particle stack cannot write `Emitter.spawn_count`"],
    );
}

#[test]
fn declarations_and_inputs_must_fit() {
    emitter(
        "particle_update = [{ wgsl = 'var<particle> a: f32;' }, { wgsl = 'var<particle> §a: vec2f;' }]",
        &["declared as `vec2f` here, but as `f32` elsewhere"],
    );
    emitter(
        "particle_update = [{ wgsl = §'var<input> needed: f32;' }, { module = 'gravity', acceleration = §[1, 2] }]\nemitter_spawn = [{ module = 'spawn_burst', count = §1.5 }]",
        &[
            "needs the input `needed`",
            "takes an array of 3, not an array of 2",
            "takes a whole number",
        ],
    );
    emitter(
        "emitter_update = [{ module = 'spawn_rate', rate = §{ curve = [[0, 1]] } }]\nparticle_update = [{ module = 'drag', drag = { curve = [[1, 0], [§0, 1]] } }]",
        &["needs `at`", "in order of time"],
    );
    emitter(
        "particle_update = [{ module = 'drag' }, { module = 'drag' }, { module = 'gravity', before = §'drag' }, { module = §'noise' }]",
        &["ambiguous", "has no `fn main`"],
    );
    module(
        "var<particle> a: f32 = §random();\nvar<particle> §b: array<f32, 5000>;\nfn main() {}",
        &["must be constant", "the limit"],
    );
    module(
        "@group(0) @binding(0) var<uniform> §u: f32;\nfn main() { Particle.size = u; }",
        &["nothing can bind"],
    );
    module("fn main() {}\n§fn half_typed()", &["has no body"]);
    module("fn main() §{\n    if true {\n}", &["never closed"]);
    check(
        &[("scene.toml", "format = §2\nfuture = true")],
        &["newer Plunge"],
    );
    check(
        &[("scene.toml", "[[emitter]]\nname = §sparks")],
        &["string"],
    );
    check(
        &[(
            "scene.toml",
            "[[emitter]]\nname = 'e'\ncapacity = §16000000\nparticle_spawn = [{ module = 'box_location' }]\non_event = [{ source = 'e', event = 'death' }]",
        )],
        &["the limit is 128 MiB"],
    );
}

#[test]
fn doubtful_stacks_get_warnings() {
    emitter(
        "particle_update = [{ wgsl = 'Particle.velocity += §Particle.force;' }]",
        &["warning: `Particle.force` is transient"],
    );
    emitter(
        "particle_update = [{ module = §'solve_forces' }, { module = 'gravity' }]",
        &["warning: `solve_forces` should run after `gravity`"],
    );
    emitter(
        "particle_update = [{ module = 'solve_forces' }, { wgsl = 'broken(', enabled = false }]",
        &[],
    );
}

#[test]
fn modules_are_checked_without_a_scene() {
    let project = Project::new(&burst(1, ""))
        .module(
            "declares",
            "var<particle> heat: f32; fn main() { Particle.heat = User.anything; }",
        )
        .module("reads", "fn main() { Particle.size = Particle.heat; }")
        .module("counts", "fn main() { Emitter.spawn_count += 1u; }")
        .module("library", "fn f() -> f32 { return Particle.sise; }");
    assert_eq!(
        project.check("."),
        [
            "modules/library.wgsl:1:24 error: unknown attribute `Particle.sise`; did you mean `size`?"
        ]
    );
    assert_eq!(project.check("modules/reads.wgsl"), [""; 0]);
    assert_eq!(
        project.check("absent.wgsl"),
        ["absent.wgsl:1:1 error: there is no file absent.wgsl"]
    );
}

#[test]
fn a_diagnostic_shows_its_source() {
    let project = Project::new(USES_MODULE).module(
        "m",
        "var<emitter> n: f32;\n\nfn main() {\n    Emitter.n = 1.0;\n}\n",
    );
    let expected = "\
error: a particle stack cannot write `Emitter.n`
  --> modules/m.wgsl:4:5
  |
4 |     Emitter.n = 1.0;
  |     ^^^^^^^^^^^^^^^
  |
  = note: it writes only `Particle`

checked 1 scene and 0 modules: 1 error, 0 warnings
";
    assert_eq!(stderr(&project.run("check scene.toml")), expected);
}

#[test]
fn chains_and_readers_are_used_where_they_exist() {
    emitter(
        "particle_update = [{ wgsl = '_ = §Parent.position;' }]\n[[emitter.stage]]\nname = 's'\nover = §'chains'",
        &[
            "cannot use `Parent.position`",
            "needs an emitter with `links`",
        ],
    );
    emitter(
        "links = 2\nparticle_spawn = [{ wgsl = '_ = §Child.age;' }]\n[[emitter.stage]]\nname = 's'\nover = 'chains'\nmodules = [{ wgsl = '§Particle.size = 1.0; §Chain[0].size = vec2f(); §Chain[1].id = 1u;' }]",
        &[
            "cannot use `Child.age`",
            "a stage over chains cannot use `Particle.size`",
            "expected `f32`, found `vec2<f32>`",
            "read-only",
        ],
    );
    emitter(
        "links = 2\nparticle_update = [{ wgsl = '§Parent.size = 1.0;' }, { module = 'rope_collision', others = §'f' }]",
        &["cannot write `Parent.size`", "there is no emitter `f`"],
    );
    emitter(
        "links = 2\nparticle_update = [{ module = §'rope_solver' }]",
        &["over = \"chains\""],
    );
    check(
        &[(
            "scene.toml",
            "[[emitter]]\nname = 'e'\nlinks = 3\ncapacity = §4",
        )],
        &["a multiple of `links`"],
    );
}

#[test]
fn a_rope_stack_out_of_order_is_explained() {
    let stack = |items: &str| {
        format!("links = 4\nparticle_update = [{{ module = 'solve_forces' }}, {items}]")
    };
    emitter(
        &stack("{ module = §'accurate_velocity' }, { module = 'rope_two_sided' }"),
        &["warning: `accurate_velocity` should run after `rope_two_sided`: the velocity must"],
    );
    emitter(
        &(stack("{ module = §'sdf_collision' }")
            + "\n[[emitter.stage]]\nname = 's'\nmodules = [{ module = 'rope_one_sided' }]"),
        &["should run after `rope_one_sided`"],
    );
    emitter(
        &stack(
            "{ module = 'rope_two_sided' }, { module = 'sdf_collision' }, { module = 'accurate_velocity' }",
        ),
        &[],
    );
}

#[test]
fn colliders_are_checked() {
    check(&[("scene.toml", "[[collider]]\nshape = §'spere'\n[[collider]]\nshape = 'box'\n§radius = 1\ncenter = '§Particle.position'
        [[collider]]\nshape = 'mesh'\nfile = §'none.obj'\n[[collider]]\nshape = 'wgsl'\nwgsl = 'length(§q) - §scene_distance(p)'")],
        &["did you mean `sphere`?", "unknown key `radius` in a box collider", "cannot use `Particle.position`", "no file none.obj", "unknown name `q`", "cannot query"]);
}
