//! Past a limit, the answer is an error that names it.

use crate::support::*;

fn update(items: &str) -> String {
    burst(1, &format!("particle_update = [{items}]"))
}

fn with_module(code: &str) -> Project {
    Project::new(&update("{ module = 'm' }")).module("m", code)
}

fn each(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(line).collect()
}

#[track_caller]
fn assert_names(project: &Project, limit: &str) {
    let found = project.check("scene.toml");
    assert!(
        found
            .iter()
            .any(|error| error.contains("error") && error.contains(limit)),
        "{limit}: {found:?}"
    );
}

#[test]
fn code_that_is_too_deep_or_too_large_is_refused() {
    let assign =
        |value: String| format!("fn main() {{ let a = Particle.age; Particle.size = {value}; }}");
    let calls = |count: usize, body: &str| {
        let functions = each(count, |n| {
            format!(
                "fn f{n}() -> f32 {{ return {}; }}\n",
                body.replace('#', &(n - 1).to_string())
            )
        });
        format!(
            "fn f0() -> f32 {{ return Particle.age; }}\n{functions}{}",
            assign(format!("f{count}()"))
        )
    };
    for (code, limit) in [
        (
            assign("(".repeat(200) + "a" + &")".repeat(200)),
            "limit of 127",
        ),
        (assign("a + ".repeat(200_000) + "a"), "limit of 2048"),
        (assign("- ".repeat(500_000) + "a"), "limit of 2048"),
        (
            assign("vec2f(a)".to_owned() + &".xy".repeat(300_000)),
            "limit of 2048",
        ),
        (
            assign("a".to_owned() + &"[0]".repeat(300_000)),
            "limit of 2048",
        ),
        (
            assign("(".repeat(100) + "a" + &(" + a".repeat(2000) + ")").repeat(100)),
            "limit of 2048",
        ),
        (
            format!(
                "fn main() {{ {} {{}} }}",
                "if Particle.age > 1 {} else ".repeat(50_000)
            ),
            "limit of 2048",
        ),
        (
            format!(
                "alias T = {}f32{};",
                "array<".repeat(100_000),
                ", 1>".repeat(100_000)
            ),
            "limit of 2048",
        ),
        (
            format!(
                "fn main() {{ {} }}",
                each(9, |n| format!("var a{n}: array<f32, 9000>;"))
            ),
            "limit is 256 KiB",
        ),
        (each(5000, |n| format!("const c{n} = 1;")), "limit of 4096"),
        (calls(4000, "f#()"), "limit of 256"),
        (calls(60, "f#() + f#()"), "limit of 250000 tokens"),
        (
            "const c0 = 1; fn main() {}".to_owned()
                + &each(40, |n| format!("const c{n} = array(c{0}, c{0});", n - 1)),
            "limit of 250000",
        ),
        (
            "var<particle> a: array<vec4f, 100000>; fn main() {}".into(),
            "limit for a variable",
        ),
        (
            "var<particle> a: array<f32, 1025>; fn main() {}".into(),
            "is 1024",
        ),
        (
            "fn main() { var a: array<f32, 100000000>; a[Particle.id] = 1; }".into(),
            "is 64 KiB",
        ),
        (
            "fn main() { Particle.size = array<f32, 100000000>()[Particle.id]; }".into(),
            "is 64 KiB",
        ),
        (" ".repeat(3 << 20), "limit of 2 MiB"),
    ] {
        assert_names(&with_module(&code), limit);
    }
    let importing = with_module("import l1; fn main() {}");
    (1..300).for_each(|n| {
        importing.write(
            &format!("modules/l{n}.wgsl"),
            &format!("import l{};", n + 1),
        )
    });
    assert_names(&importing, "limit of 256");
    let stacked = Project::new(&update(&"{ module = 'm' }, ".repeat(10)))
        .module("m", &calls(11, "f#() + f#()"));
    assert_names(&stacked, "`e/particle_update` over the limit of 250000");
}

#[test]
fn code_just_inside_the_limits_runs() {
    let sum = "one + ".repeat(2000);
    let project = with_module(&format!(
        "var<input> one: f32 = 1; fn main() {{ Particle.size = {sum}one; }}"
    ));
    assert_eq!(numbers(column(&project.sim(1), "size")), [2001.0]);
    let table = each(3000, |n| format!("-{n}.0, "));
    assert_eq!(
        with_module(&format!(
            "const TABLE = array({table}); fn main() {{ Particle.size = TABLE[5]; }}"
        ))
        .check("scene.toml"),
        [""; 0]
    );
}

#[test]
fn scenes_that_are_too_large_are_refused() {
    let large = |n: usize| {
        format!(
            "[[emitter]]\nname = 'e{n}'\ncapacity = 16000000\nparticle_update = [{{ module = 'solve_forces' }}]\n"
        )
    };
    let stage = |keys: &str| {
        burst(
            1,
            &format!("{keys}, name = 's', modules = [{{ wgsl = 'Particle.size += 1;' }}] }}]"),
        )
    };
    for (scene, limit) in [
        (
            format!("user.a = {}1{}", "[".repeat(100_000), "]".repeat(100_000)),
            "limit of 80",
        ),
        (format!("{}a = 1", "a.".repeat(100_000)), "limit of 80"),
        (
            each(2000, |n| {
                format!("[[emitter]]\nname = 'e{n}'\ncapacity = 1\n")
            }),
            "limit of 1024",
        ),
        (
            update(&"{ module = 'gravity' }, ".repeat(2000)),
            "limit of 1024",
        ),
        (burst(16_000_001, ""), "16000000"),
        (burst(2048, "links = 2048"), "1024"),
        (burst(1, "substeps = 257"), "256"),
        (stage("stage = [{ iterations = 4097"), "limit of 4096"),
        (
            stage("substeps = 256\nstage = [{ iterations = 4096"),
            "limit is 100000",
        ),
        (
            burst(1, "grid = [{ name = 'g', resolution = [4096, 4096] }]"),
            "2048",
        ),
        (
            burst(
                1,
                "grid = [{ name = 'g', resolution = [2048, 2048, 2048] }]",
            ),
            "16000000",
        ),
        (
            burst(16_000_000, "links = 2\nrenderer = [{ type = 'tube' }]"),
            "limit of 128 MiB",
        ),
        (each(100, large), "limit is 4096 MiB"),
        ("[[collider]]\nshape = 'sphere'\n".repeat(65), "limit of 64"),
    ] {
        assert_names(&Project::new(&scene), limit);
    }
    let heirs = Project::new("from = 'p1.toml'");
    (1..40).for_each(|n| heirs.write(&format!("p{n}.toml"), &format!("from = 'p{}.toml'", n + 1)));
    assert_names(&heirs, "limit of 32");
}

#[test]
fn a_file_full_of_mistakes_gets_a_hundred_errors() {
    assert_eq!(
        Project::new(&each(100_000, |n| format!("k{n} = 1\n")))
            .check("scene.toml")
            .len(),
        100
    );
}

#[test]
fn a_stack_with_too_many_checks_is_refused() {
    let code = each(50, |n| format!("var<particle> a{n}: f32;"))
        + "fn main() {"
        + &each(50, |n| format!("Particle.a{n} += 1;"))
        + "}";
    assert_names(
        &Project::new(&update(&"{ module = 'm' },".repeat(90))).module("m", &code),
        "limit is 4094",
    );
}
