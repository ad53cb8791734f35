//! Grids: stages over cells, reads, scattering, reloads and drawing.

use serde_json::{Value, json};

use crate::support::*;

pub fn cells<'a>(state: &'a Value, attribute: &str) -> &'a Value {
    &state["emitters"]["e"]["grids"]["air"]["cells"][attribute]
}

/// The grid's lowest corner is at the origin, and its cells are half a metre wide.
fn gridded(particles: u32, [x, y, z]: [u32; 3], rest: &str) -> Project {
    let center = [x, y, z].map(|side| f64::from(side) / 4.0);
    Project::new(&burst(
        particles,
        &format!(
            "grid = [{{ name = 'air', resolution = [{x}, {y}, {z}], cell_size = 0.5, center = {center:?} }}]\n{rest}"
        ),
    ))
}

fn stage(name: &str, keys: &str, code: &str) -> String {
    format!(
        "[[emitter.stage]]\nname = '{name}'\nover = 'air'\n{keys}\nmodules = [{{ wgsl = '''var<input> grid: Grid; {code}''' }}]\n"
    )
}

#[test]
fn cells_read_their_neighbours_as_they_were_at_the_start_of_the_pass() {
    let seed = stage(
        "seed",
        "once = true",
        "var<cell> n: u32; Cell.n = u32(Cell.coordinates.x == 0) * u32(Cell.coordinates.y + 1);",
    );
    let add = "Cell.n += grid[Cell.coordinates - vec3i(1, 0, 0)].n * u32(Cell.coordinates.x > 0);";
    for iterations in ["2", "'1 + 1'"] {
        let state = gridded(
            1,
            [6, 2, 1],
            &format!(
                "{seed}{}",
                stage("add", &format!("iterations = {iterations}"), add)
            ),
        )
        .sim(2);
        // Four passes give the fourth row of Pascal's triangle.
        assert_eq!(
            *cells(&state, "n"),
            json!([1, 4, 6, 4, 1, 0, 2, 8, 12, 8, 2, 0])
        );
    }
}

#[test]
fn sampling_is_exact_for_a_linear_field_and_level_outside() {
    for depth in [4, 1] {
        let rest = format!(
            "particle_spawn = [{{ module = 'box_location', center = [1, 1, 1], size = [3, 3, 3] }}]\n{}
[[emitter.stage]]\nname = 'read'\nmodules = [{{ wgsl = 'var<input> g: Grid; Particle.velocity = g.at(Particle.position).place;' }}]",
            stage("fill", "", "var<cell> place: vec3f; Cell.place = Cell.position;")
        );
        let state = gridded(200, [4, 4, depth], &rest).sim(1);
        for (position, sampled) in vectors(column(&state, "position"))
            .into_iter()
            .zip(vectors(column(&state, "velocity")))
        {
            assert_close(
                sampled,
                position
                    .clamp(
                        glam::DVec3::splat(0.25),
                        [1.75, 1.75, f64::from(depth) / 2.0 - 0.25].into(),
                    )
                    .into(),
                1e-5,
            );
        }
    }
}

#[test]
fn scattering_repeats_to_the_bit_and_keeps_the_total_and_its_centre() {
    let project = gridded(
        20000,
        [4, 4, 4],
        "particle_spawn = [{ module = 'box_location', center = [1.1, 1, 0.9] }]
particle_update = [{ wgsl = '''var<input> grid: Grid; var<cell> mass: vec2f; var<cell> hits: i32;
    grid.at(Particle.position).mass += vec2f(0.001, -3.7);
    grid[vec3i(floor(Particle.position / 0.5))].hits -= 1;
    grid[vec3i(-1)].hits += 5;
    grid.at(vec3f(9)).mass += vec2f(1);''' }]",
    );
    let state = project.repeatable(2);
    let positions = vectors(column(&state, "position"));
    let masses: Vec<Vec<f64>> = cells(&state, "mass")
        .as_array()
        .unwrap()
        .iter()
        .map(numbers)
        .collect();
    assert_near(masses.iter().map(|mass| mass[0]).sum(), 40.0, 1e-3);
    assert_near(masses.iter().map(|mass| mass[1]).sum(), -148000.0, 0.1);
    let moment: f64 = masses
        .iter()
        .enumerate()
        .map(|(index, mass)| mass[0] * (0.25 + 0.5 * (index % 4) as f64))
        .sum();
    assert_near(
        moment / 40.0,
        mean(positions.iter().map(|position| position.x)),
        1e-4,
    );
    let mut hits = [0.0; 64];
    positions.iter().for_each(|position| {
        hits[(*position * 2.0).floor().dot([1.0, 4.0, 16.0].into()) as usize] -= 2.0
    });
    assert_eq!(numbers(cells(&state, "hits")), hits);
}

#[test]
fn a_grid_keeps_its_state_by_name_until_its_resolution_changes() {
    let project = gridded(
        1,
        [2, 1, 1],
        &stage("count", "", "var<cell> n: u32 = 10; Cell.n += 1;"),
    );
    let mut live = project.live();
    live.step(3);
    project.edit(
        "scene.toml",
        "var<cell> n",
        "var<cell> a: f32 = 5; Cell.a *= 2; var<cell> n",
    );
    assert_eq!(live.reloaded(), ["e/count"]);
    let state = live.step(1);
    assert_eq!(
        (cells(&state, "n"), cells(&state, "a")),
        (&json!([14, 14]), &json!([10.0, 10.0]))
    );
    project.edit("scene.toml", "[2, 1, 1]", "[3, 1]");
    assert!(
        live.expect("reloaded")["notices"][0]
            .as_str()
            .unwrap()
            .contains("resolution")
    );
    assert_eq!(*cells(&live.step(1), "n"), json!([11, 11, 11]));
}

#[test]
fn a_fault_names_its_cell() {
    let output = gridded(
        1,
        [4, 3, 2],
        &stage(
            "s",
            "",
            "var<cell> v: f32; Cell.v = 1 / distance(vec3f(Cell.coordinates), vec3f(3, 1, 1));",
        ),
    )
    .run("sim scene.toml --steps 5");
    let fault = &json_lines(&output)[0]["faults"][0];
    assert_eq!(
        (&fault["cell"], &fault["attribute"], &fault["step"]),
        (&json!([3, 1, 1]), &json!("v"), &json!(1))
    );
}

#[test]
fn a_grid_is_drawn_as_a_slice_or_as_a_volume_that_colliders_hide() {
    let picture = |renderer: &str, rest: &str| {
        let fill = stage(
            "fill",
            "",
            "var<cell> density: f32; Cell.density = f32(Cell.position.x > 1 && Cell.position.z > 1);",
        );
        let project = gridded(
            1,
            [4, 4, 4],
            &format!(
                "renderer = [{{ {renderer} }}]\n{fill}[camera]\nposition = [1, 1, 6]\ntarget = [1, 1, 1]\n{rest}"
            ),
        );
        assert!(
            project
                .run("render scene.toml --steps 1 --size 160x120 -o a.png")
                .status
                .success()
        );
        let picture = project.picture("a.png");
        [0, 90].map(|x| {
            pixels_of(
                &image::imageops::crop_imm(&picture, x, 0, 70, 120).to_image(),
                0,
            )
        })
    };
    assert!(matches!(
        picture("type = 'slice', at = 0.9", ""),
        [0, (1000..)]
    ));
    assert_eq!(picture("type = 'slice', at = 0.1", ""), [0, 0]);
    let volume = "type = 'volume', color = [0, 0, 0], glow = 'density', glow_color = [3, 0, 0]";
    assert!(matches!(picture(volume, ""), [0, (1500..)]));
    assert_eq!(
        picture(
            volume,
            "[[collider]]\nshape = 'box'\ncenter = [1, 1, 3]\nsize = [4, 4, 0.1]"
        ),
        [0, 0]
    );
}

#[test]
fn mistakes_with_grids_point_at_their_cause() {
    let code = |code: &str| {
        gridded(
            1,
            [2, 2, 2],
            &stage("s", "", &format!("var<cell> n: u32; {code}")),
        )
    };
    code("grid[vec3i()].n = 1;").assert_refused("scene.toml:10", "only `+=` and `-=`");
    code("Cell.n = grid.at(vec3f()).n;").assert_refused("scene.toml:10", "only floats");
    code("Cell.n = grid[vec3i()].m;").assert_refused("scene.toml:10", "no attribute `m`");
    code("Cell.n = Particle.id;").assert_refused("scene.toml:10", "once for each cell");
    gridded(1, [2, 2, 2], "stage = [{ name = 's', over = 'ar' }]")
        .assert_refused("scene.toml:6", "did you mean `air`");
    gridded(1, [2, 2, 2], "renderer = [{ type = 'volume' }]")
        .assert_refused("scene.toml:6", "no number or vector `density`");
    gridded(
        1,
        [250, 250, 250],
        &stage("s", "", "var<cell> v: vec4f; Cell.v.x = 1;"),
    )
    .assert_refused("scene.toml:5", "grid is too large");
    Project::new(&burst(1, "particle_update = [{ module = 'smoke_carry' }]"))
        .assert_refused("scene.toml:5", "needs a grid");
}
