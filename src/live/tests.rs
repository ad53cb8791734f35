//! What only the window can ask of a session, and states that would take years to reach.

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{OnReload, Session, Settings};
use crate::gpu::Gpu;
use crate::program::{Control, record};
use crate::scene::Literal;

fn open(files: &[(&str, &str)]) -> (Session, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    files
        .iter()
        .for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let settings = Settings {
        paused: true,
        on_reload: OnReload::Keep,
        rewind_bytes: 0,
        checks_faults: true,
    };
    let gpu = Gpu::new(&Gpu::instance(), None).unwrap();
    let session = Session::live(&gpu, &folder.path().join(files[0].0), settings, || {}).unwrap();
    assert!(session.running.is_some(), "{:?}", session.diagnostics);
    (session, folder)
}

fn state_after(session: &mut Session, steps: u32) -> Value {
    session.step(steps).unwrap();
    json!(
        session
            .require_running()
            .unwrap()
            .simulation
            .report(None)
            .unwrap()
    )
}

#[test]
fn ids_wrap_between_chains_and_readers_still_find_them() {
    let scene = "[[emitter]]\nname = 'e'\nlinks = 3\ncapacity = 99\nemitter_update = [{ module = 'spawn_rate', rate = 120 }]
        particle_update = [{ wgsl = '''var<input> all: Reader; assert(all[Particle.id].id == Particle.id && all.has(Particle.id));
        assert(Particle.id == 3 * Particle.ribbon_id + Particle.link_index); Particle.alive = Particle.id != 3;''' }]";
    let (mut session, _folder) = open(&[("a.toml", scene)]);
    let simulation = &session.running.as_ref().unwrap().simulation;
    let word = simulation.program().emitters.raw[0].record.words.start + record::SPAWNED;
    let first = 0xff00_0000_u32 - 3;
    session.gpu.queue.write_buffer(
        simulation.state_buffer(),
        u64::from(word) * 4,
        &first.to_le_bytes(),
    );
    let state = state_after(&mut session, 4);
    let ids = (0..3).chain(6..18).chain(first..first + 6);
    assert_eq!(
        (&state["faults"], &state["emitters"]["e"]["particles"]["id"]),
        (&json!([]), &json!(Vec::from_iter(ids)))
    );
    assert_eq!(state["emitters"]["e"]["spawned"], u64::from(first) + 24);
}

#[test]
fn loops_and_looping_data_go_on_past_four_billion_steps() {
    let scene = "step_rate = 240\ndata.d = 'd.gltf'\n[[emitter]]\nname = 'e'\ncapacity = 99\nduration = 0.05\nloop = true
        emitter_update = [{ module = 'spawn_burst', count = 1 }, { wgsl = 'Emitter.position = Data.d.node.node_0.position;' }]";
    // A node that moves from 0 to 1 along x in a second.
    let rig = json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{}],
        "animations": [{"samplers": [{"input": 0, "output": 1}], "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR"},
            {"bufferView": 0, "byteOffset": 8, "componentType": 5126, "count": 2, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 32}],
        "buffers": [{"uri": "data:application/octet-stream;base64,AAAAAAAAgD8AAAAAAAAAAAAAAAAAAIA/AAAAAAAAAAA=", "byteLength": 32}],
    });
    let (mut session, _folder) = open(&[("a.toml", scene), ("d.gltf", &rig.to_string())]);
    let whole_seconds = u64::from(u32::MAX) / 240;
    session.require_running().unwrap().simulation.step = 240 * whole_seconds;
    let state = state_after(&mut session, 61);
    assert_eq!(
        (&state["step"], &state["emitters"]["e"]["spawned"]),
        (&json!(240 * whole_seconds + 61), &json!(6))
    );
    assert!(
        (state["emitters"]["e"]["attributes"]["position"][0]
            .as_f64()
            .unwrap()
            - 0.25)
            .abs()
            < 1e-4
    );
}

#[test]
fn an_edited_curve_may_ask_for_more_iterations() {
    let scene = "[[emitter]]\nname = 'e'\ncapacity = 1\nemitter_spawn = [{ module = 'spawn_burst', count = 1 }]
        stage = [{ name = 's', iterations = { at = 'System.age', curve = [[0, 2]] }, modules = [{ wgsl = 'Particle.mass += 1.0;' }] }]";
    let (mut session, _folder) = open(&[("a.toml", scene)]);
    let executable = session
        .require_running()
        .unwrap()
        .simulation
        .executable
        .clone();
    let input = executable
        .program
        .inputs()
        .find(|input| input.name == "iterations")
        .unwrap();
    let Control::Curve(curve) = &input.control else {
        panic!("it is a curve")
    };
    let mut curve = curve.clone();
    curve.keys[0].value.x = 9.0;
    let Control::Curve(old) = &input.control else {
        panic!("it is a curve")
    };
    session.edit(vec![
        super::curve_edit(&executable.program, input, &curve, old).unwrap(),
    ]);
    session.await_options();
    assert_eq!(
        state_after(&mut session, 1)["emitters"]["e"]["particles"]["mass"],
        json!([10.0])
    );
}

#[test]
fn an_item_called_transform_is_saved_as_an_override_and_line_endings_stay() {
    let scene = "[[emitter]]\r\nname = 'e'\nfrom = 'b.toml'\r\n# end\n";
    let parent =
        "capacity = 1\nemitter_update = [{ name = 'transform', module = 'spawn_rate', rate = 1 }]";
    let (mut session, folder) = open(&[("a.toml", scene), ("b.toml", parent)]);
    session
        .set("e/emitter_update/transform/rate", &Literal::Number(5.0))
        .unwrap();
    session.save(None).unwrap();
    let saved = std::fs::read_to_string(folder.path().join("a.toml")).unwrap();
    assert_eq!(
        saved,
        scene.replace("# end", "override = { transform = { rate = 5 } }\r\n# end")
    );
}
