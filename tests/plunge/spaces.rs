//! Emitters whose particles are in local space.

use serde_json::json;

use crate::renderers::{red_area, red_box, render};
use crate::support::*;

/// A quarter turn about z takes local x to the world's y.
const TURNED: &str = "space = 'local'\nposition = [0, 5, 0]\nrotation = [0, 0, 90]\nscale = 2\n";
const AT_X: &str = "particle_spawn = [{ wgsl = 'Particle.position.x = 1;' }]\n";

fn world_positions(project: &Project, steps: u32) -> Vec<glam::DVec3> {
    vectors(column(
        &project.lines(&format!(
            "sim scene.toml --steps {steps} --attributes world_position"
        ))[0],
        "world_position",
    ))
}

#[test]
fn local_particles_move_turn_and_scale_with_their_emitter() {
    let moving = "position = 'vec3f(0, 0, Emitter.age)'\nrotation = 'vec3f(0, 0, 90 * Emitter.age)'\nscale = '1 + Emitter.age'\n";
    let project = Project::new(&burst(1, &format!("space = 'local'\n{moving}{AT_X}")));
    assert_eq!(
        column(&project.sim(60), "position"),
        &json!([[1.0, 0.0, 0.0]])
    );
    assert_close(world_positions(&project, 60)[0], [0.0, 2.0, 1.0], 1e-4);
    assert_close(
        world_positions(&Project::new(&burst(1, AT_X)), 1)[0],
        [1.0, 0.0, 0.0],
        0.0,
    );
}

#[test]
fn gravity_wind_and_collisions_work_in_the_world() {
    let with = |space: &str, forces: &str| {
        let update = format!(
            "particle_update = [{forces}, {{ module = 'solve_forces' }}, {{ module = 'sdf_collision', restitution = 0.5, friction = 0.2 }}]"
        );
        Project::new(&format!(
            "collider = [{{ shape = 'plane' }}]\n{}",
            burst(
                1,
                &format!("{}{AT_X}{update}", TURNED.replace("local", space))
            )
        ))
    };
    let falling = with("local", "{ module = 'gravity' }");
    assert_close(
        vectors(column(&falling.sim(30), "velocity"))[0],
        [-9.81 * 0.5 / 2.0, 0.0, 0.0],
        1e-3,
    );
    assert_near(world_positions(&falling, 400)[0].y, 0.0, 1e-3);
    let forces = "{ module = 'gravity' }, { module = 'wind', velocity = [3, 0, 1], drag = 0.5 }";
    assert_close(
        world_positions(&with("local", forces), 120)[0],
        world_positions(&with("world", forces), 120)[0].into(),
        2e-3,
    );
}

#[test]
fn a_wall_stops_a_particle_that_its_emitter_carries_into_it() {
    let carried = "space = 'local'\nposition = 'vec3f(0, 1 - 3 * Emitter.age, 0)'\nparticle_update = [{ module = 'solve_forces' }, { module = 'sdf_collision' }]";
    let project = Project::new(&format!(
        "collider = [{{ shape = 'plane' }}]\n{}",
        burst(1, carried)
    ));
    assert_close(world_positions(&project, 60)[0], [0.0; 3], 1e-3);
}

#[test]
fn events_and_readers_cross_between_the_spaces() {
    let state = Project::new(&format!("{}
        [[emitter]]\nname = 'at_event'\ncapacity = 1\non_event = [{{ source = 'e', event = 'birth', modules = [{{ wgsl = 'Particle.velocity = Event.velocity;' }}] }}]
        [[emitter]]\nname = 'local_too'\ncapacity = 1\nspace = 'local'\nposition = [3, 0, 0]\non_event = [{{ source = 'e', event = 'birth' }}]
        [[emitter]]\nname = 'reading'\ncapacity = 1\nstart = 0.02\nemitter_spawn = [{{ module = 'spawn_burst', count = 1 }}]
        particle_spawn = [{{ module = 'particle_location', source = 'e' }}]",
        burst(1, &format!("{TURNED}particle_spawn = [{{ wgsl = 'Particle.position.x = 1; Particle.velocity.x = 1;' }}]")))).sim(4);
    let first = |emitter, attribute| vectors(of(&state, emitter, attribute))[0];
    assert_close(first("at_event", "position"), [0.0, 7.0, 0.0], 1e-5);
    assert_close(first("at_event", "velocity"), [0.0, 2.0, 0.0], 1e-4);
    assert_close(first("local_too", "position"), [-3.0, 7.0, 0.0], 1e-5);
    // The birth lies somewhere on the last step's path.
    assert_close(
        first("reading", "position"),
        [0.0, 7.0 - 1.0 / 60.0, 0.0],
        1.0 / 60.0,
    );
}

#[test]
fn a_local_rope_hangs_down_in_the_world_and_lies_on_its_floor() {
    let project = Project::new(
        "collider = [{ shape = 'plane' }]\n[[emitter]]\nname = 'e'\nfrom = 'rope'\nspace = 'local'
        position = [0, 1.5, 0]\nrotation = [0, 0, 60]\noverride = { drag = { drag = 4 } }",
    );
    let links = world_positions(&project, 240);
    assert_close(links[0], [0.0, 1.5, 0.0], 1e-4);
    assert_near(links[31].y, 0.025, 5e-3);
}

#[test]
fn every_renderer_draws_local_particles_as_it_draws_the_same_ones_in_the_world() {
    let draw = |transform: &str, place: &str, size: f64, renderer: &str| {
        render(&format!("[[emitter]]\nname = 'e'\nlinks = 4\ncolumns = 2\ncapacity = 4\n{transform}\nemitter_spawn = [{{ module = 'spawn_burst', count = 1 }}]
            particle_spawn = [{{ wgsl = '''let p = vec2f(f32(Particle.id % 2u), f32(Particle.id / 2u)) * vec2f(0.8, 0.3);
                Particle.position = {place}; Particle.size = {size}; Particle.color = vec4f(1, 0, 0, 1);''' }}]\nrenderer = [{{ {renderer} }}]"))
    };
    for renderer in [
        "type = 'points'",
        "type = 'sprite'",
        "type = 'mesh', mesh = 'box'",
        "type = 'ribbon'",
        "type = 'tube'",
        "type = 'sheet'",
    ] {
        let local = draw(
            "space = 'local'\nposition = [0.5, -1, 0]\nrotation = [0, 0, 90]\nscale = 2",
            "vec3f(p, 0)",
            0.1,
            renderer,
        );
        let world = draw("", "vec3f(0.5 - 2 * p.y, 2 * p.x - 1, 0)", 0.2, renderer);
        assert!(red_area(&world) > 0.0, "{renderer}");
        assert_near(red_area(&local), red_area(&world), 0.02 * red_area(&world));
        assert_eq!(red_box(&local), red_box(&world), "{renderer}");
    }
}
