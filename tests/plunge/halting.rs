//! A fault ends the rest of its step, and no wait is endless.

use serde_json::json;

use crate::support::*;

#[test]
fn nothing_runs_after_a_fault() {
    let counting = "{ wgsl = 'Particle.mass += 1.0;' }";
    let stages = format!(
        "stage = [{{ name = 's', iterations = 9, modules = [{counting}, {{ wgsl = 'assert(Engine.iteration < 2);' }}] }}, {{ name = 't', modules = [{counting}] }}]"
    );
    let later = burst(1, "").replace("'e'", "'later'");
    let state =
        json_lines(&Project::new(&(burst(1, &stages) + &later)).run("sim scene.toml --steps 5"))
            .remove(0);
    assert_eq!(
        (
            column(&state, "mass"),
            &state["emitters"]["later"]["spawned"]
        ),
        (&json!([4.0]), &json!(0))
    );
}

#[test]
fn a_runaway_loop_ends_its_pass_and_names_the_lowest_id() {
    let code = "{ wgsl = 'Particle.mass = 2.0; while Particle.id >= 300 && Particle.id < 1000 { Particle.size += 1.0; }' }";
    let project = Project::new(&burst(
        100_000,
        &format!("stage = [{{ name = 's', iterations = 4096, modules = [{code}] }}]"),
    ));
    let output = project
        .command("sim scene.toml --steps 5 --attributes mass")
        .env("LP_NUM_THREADS", "1")
        .output()
        .unwrap();
    let state = json_lines(&output).remove(0);
    assert_eq!(
        (&state["faults"][0]["kind"], &state["faults"][0]["particle"]),
        (&json!("loop_budget"), &json!(300))
    );
    assert!(numbers(column(&state, "mass")).contains(&1.0));
}

#[test]
fn a_nan_that_is_added_to_a_grid_names_its_attribute() {
    let project = Project::new(&burst(
        1,
        "grid = [{ name = 'g', resolution = [2, 2] }]
        particle_update = [{ wgsl = '''var<input> grid: Grid; var<cell> a: f32; var<cell> b: f32;
            grid[vec3i()].a += 1.0; grid[vec3i()].b += 1.0 / f32(Particle.id);''' }]",
    ));
    assert_eq!(
        json_lines(&project.run("sim scene.toml --steps 1"))[0]["faults"][0]["attribute"],
        "b"
    );
}

#[test]
fn a_gpu_that_does_not_finish_counts_as_lost() {
    let code =
        "{ wgsl = 'for (var i = 0; i < 50000; i++) { Particle.size = cos(Particle.size); }' }";
    let project = Project::new(&burst(2_000_000, &format!("particle_update = [{code}]")));
    let output = project
        .command("profile scene.toml --steps 1 --warmup 0")
        .env("PLUNGE_GPU_TIMEOUT", "0.01")
        .output()
        .unwrap();
    assert!(
        output.status.code() == Some(3) && stderr(&output).contains("did not finish"),
        "{}",
        stderr(&output)
    );
}

#[test]
fn modules_with_what_only_naga_accepts_keep_working() {
    let code = "if Particle.id == 1 || Particle.id == 2 && Particle.id > 5 { Particle.size = 3.4028235e38f; }";
    let state = Project::new(&burst(
        3,
        &format!("particle_update = [{{ wgsl = '{code}' }}]"),
    ))
    .sim(1);
    assert_eq!(
        numbers(column(&state, "size"))
            .iter()
            .map(|size| *size > 1e38)
            .collect::<Vec<_>>(),
        [false, true, false]
    );
}
