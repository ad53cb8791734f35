//! After any edit, a build that reuses the `Memo` equals a fresh one. `EDIT_SEED` tries other edits.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use fastrand::Rng;

use crate::compile::{Options, compile, with_deep_stack};
use crate::program::Program;
use crate::source::{Memo, Vfs};

const EDITS_PER_SCENE: usize = 14;

/// A scene with unsaved changes to its files and options.
#[derive(Clone, Default)]
struct Version {
    files: BTreeMap<PathBuf, String>,
    options: Options,
}

impl Version {
    fn vfs(&self) -> Vfs {
        let add = |vfs: Vfs, (path, text): (&PathBuf, &String)| vfs.with_file(path, text);
        self.files.iter().fold(Vfs::on_disk(), add)
    }
}

fn pick<'a, T>(items: &'a [T], rng: &mut Rng) -> &'a T {
    &items[rng.usize(..items.len())]
}

fn edit_lines(text: &str, comment: &str, rng: &mut Rng) -> String {
    let mut lines: Vec<&str> = text.lines().collect();
    let (at, other) = (rng.usize(..lines.len()), rng.usize(..lines.len()));
    match rng.usize(..5) {
        0 => drop(lines.remove(at)),
        1 => lines.insert(at, lines[at]),
        2 => lines.swap(at, other),
        _ => lines.insert(at, comment),
    }
    lines.join("\n") + "\n"
}

/// Replaces a number with another, or a word with another word of the file.
fn edit_word(text: &str, is_number: bool, rng: &mut Rng) -> String {
    let is_word = |c: &char| c.is_alphanumeric() || *c == '_';
    let characters: Vec<char> = text.chars().collect();
    let chunks = characters.chunk_by(|a, b| is_word(a) && is_word(b));
    let mut tokens: Vec<String> = chunks.map(String::from_iter).collect();
    let fits = |c: char| {
        if is_number {
            c.is_ascii_digit()
        } else {
            c.is_alphabetic()
        }
    };
    let places: Vec<usize> = (0..tokens.len())
        .filter(|at| tokens[*at].starts_with(fits))
        .collect();
    if !places.is_empty() {
        tokens[*pick(&places, rng)] = match is_number {
            true => rng.u32(1..40).to_string(),
            false => tokens[*pick(&places, rng)].clone(),
        };
    }
    tokens.concat()
}

/// Moves, copies or removes a whole emitter, which changes the ids of the others.
fn edit_emitters(text: &str, rng: &mut Rng) -> String {
    let mut parts: Vec<String> = text.split("[[emitter]]").map(String::from).collect();
    if parts.len() > 1 {
        let (at, other) = (rng.usize(1..parts.len()), rng.usize(1..parts.len()));
        match rng.usize(..3) {
            0 => drop(parts.remove(at)),
            1 => parts.swap(at, other),
            _ => parts.insert(other, parts[at].replacen("name = \"", "name = \"copy_", 1)),
        }
    }
    parts.join("[[emitter]]")
}

fn edit_options(options: &mut Options, program: &Program, rng: &mut Rng) {
    let items: Vec<_> = program
        .outline
        .iter()
        .flat_map(|stack| &stack.items)
        .collect();
    let inputs: Vec<_> = program.inputs().collect();
    match rng.usize(..7) {
        0 => options.traced = Some(pick(&program.emitters.raw, rng).name.clone()),
        1 => options.unchecked ^= true,
        2 => drop(options.watched.insert("force".into())),
        3 => drop(
            options
                .probes
                .insert("probe".into(), "Particle.age > 1.0".into()),
        ),
        4 => drop(options.given.insert(pick(&inputs, rng).path.clone())),
        _ => drop(
            options
                .switches
                .insert(pick(&items, rng).path.clone(), rng.bool()),
        ),
    }
}

/// Makes a series of edits, and returns how many gave a program and how many an error.
fn compare_builds(scene: &Path, rng: &mut Rng) -> [usize; 2] {
    let (memo, mut good, vfs) = (Memo::default(), Version::default(), Vfs::on_disk());
    let original = compile(scene, &good.options, &vfs, &memo).0.unwrap();
    let mut modules = vfs.files_on_disk();
    modules.retain(|path| {
        let is_text = path
            .extension()
            .is_some_and(|found| found == "wgsl" || found == "toml");
        is_text && !path.starts_with(Vfs::standard_path("shaders")) && vfs.text(path).is_ok()
    });
    modules.sort();

    let (mut version, mut counts) = (good.clone(), [0; 2]);
    for _ in 0..EDITS_PER_SCENE {
        let path = if rng.usize(..3) == 0 {
            pick(&modules, rng)
        } else {
            scene
        };
        let text = version.vfs().text(path).unwrap().text.clone();
        let is_toml = path.extension().is_some_and(|found| found == "toml");
        let edited = match rng.usize(..9) {
            0 | 1 => edit_lines(&text, if is_toml { "# note" } else { "// note" }, rng),
            2..=4 => edit_word(&text, true, rng),
            5 => edit_word(&text, false, rng),
            6 => edit_emitters(&text, rng),
            _ => {
                edit_options(&mut version.options, &original, rng);
                text
            }
        };
        version.files.insert(path.into(), edited);

        let [reused, fresh] = [&memo, &Memo::default()]
            .map(|memo| compile(scene, &version.options, &version.vfs(), memo));
        // The alternate form shows each span's bytes and the hash of its file.
        let [found, expected] = [&reused, &fresh].map(|build| format!("{build:#?}"));
        if found != expected {
            let lines = || found.lines().zip(expected.lines());
            let first = lines()
                .position(|(found, expected)| found != expected)
                .unwrap_or(0);
            let near: Vec<_> = lines().skip(first.saturating_sub(8)).take(12).collect();
            panic!("{}: {near:#?} with {:#?}", scene.display(), version.files);
        }

        counts[usize::from(reused.0.is_none())] += 1;
        if reused.0.is_some() {
            memo.forget_unused();
            good = version.clone();
        } else if rng.usize(..4) > 0 {
            version = good.clone();
        }
    }
    counts
}

#[test]
fn a_build_after_random_edits_equals_a_fresh_one() {
    let seed = std::env::var("EDIT_SEED").map_or(1, |seed| seed.parse().unwrap());
    let (mut rng, root) = (Rng::with_seed(seed), Path::new(env!("CARGO_MANIFEST_DIR")));
    let mut scenes = Vfs::on_disk()
        .find(&root.join("tests/snapshots/scenes"), "toml")
        .to_vec();
    scenes.extend(["tests/frozen/scene.toml", "scenes/fireworks.toml"].map(|path| root.join(path)));
    let compare = || {
        scenes
            .iter()
            .map(|scene| compare_builds(scene, &mut rng))
            .collect()
    };
    let counts: Vec<[usize; 2]> = with_deep_stack(compare).unwrap();
    let [programs, errors] = [0, 1].map(|side| counts.iter().map(|pair| pair[side]).sum::<usize>());
    assert!(
        programs > 60 && errors > 15,
        "{programs} programs, {errors} errors"
    );
}
