//! Half-typed files give a program, or a diagnostic inside the file. `MUTATION_SEED` tries other ones.

use std::path::{Path, PathBuf};

use crate::edits::Random;
use crate::support::*;

const MUTANTS: usize = 12;
const SPARE_TOKENS: &str = "{ } ( ) [ ] < > ; , . :: = @ & * - \" ' ''' \\ /* // # \n é 🙂 0 -1 1e99 4294967296 nan true fn var let \
    import struct main Particle Chain Parent Event Data given emit [[emitter]] [] {}";

fn copy_folder(from: &Path, to: &Path) -> Vec<PathBuf> {
    std::fs::create_dir_all(to).unwrap();
    let copy = |entry: std::io::Result<std::fs::DirEntry>| {
        let from = entry.unwrap().path();
        let to = to.join(from.file_name().unwrap());
        if from.is_dir() {
            copy_folder(&from, &to)
        } else {
            std::fs::copy(&from, &to).map(|_| vec![to]).unwrap()
        }
    };
    let mut files: Vec<PathBuf> = std::fs::read_dir(from).unwrap().flat_map(copy).collect();
    files.sort();
    files
}

fn mutated(text: &str, random: &mut Random) -> String {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let characters: Vec<char> = text.chars().collect();
    if random.below(4) == 0 {
        return characters[..random.below(characters.len())]
            .iter()
            .collect();
    }
    let mut tokens: Vec<String> = characters
        .chunk_by(|a, b| is_word(*a) && is_word(*b))
        .map(String::from_iter)
        .collect();
    let mut in_comment = false;
    let is_code = |at: &usize| {
        let starts_comment = tokens[*at] == "#" && (*at == 0 || tokens[at - 1] != "\"")
            || tokens[*at..].starts_with(&["/".into(), "/".into()]);
        in_comment = (in_comment || starts_comment) && tokens[*at] != "\n";
        !in_comment && !tokens[*at].trim().is_empty()
    };
    let (code, spare): (Vec<usize>, Vec<&str>) = (
        (0..tokens.len()).filter(is_code).collect(),
        SPARE_TOKENS.split(' ').collect(),
    );
    for _ in 0..=random.below(2) {
        let [at, other] = [(); 2].map(|()| code[random.below(code.len())]);
        tokens[at] = match random.below(5) {
            0 => String::new(),
            1 => format!("{0} {0}", tokens[at]),
            2 => spare[random.below(spare.len())].into(),
            _ => tokens[other].clone(),
        };
    }
    tokens.concat()
}

/// `checked` gives the file to check for a mutant.
fn try_mutants(folder: &str, extension: &str, checked: impl Fn(&Path) -> PathBuf) {
    let project = Project::new("");
    let mut random = Random(std::env::var("MUTATION_SEED").map_or(1, |seed| seed.parse().unwrap()));
    let (mut mutants, mut refused) = (0, std::collections::HashSet::new());
    let originals = copy_folder(&Path::new(ROOT).join(folder), &project.path("copy"));
    for original in originals
        .iter()
        .filter(|path| path.extension().unwrap() == extension)
    {
        let text = std::fs::read_to_string(original).unwrap();
        let paths: Vec<PathBuf> = (0..MUTANTS)
            .map(|number| {
                original.with_file_name(format!("mutant{}.{extension}", mutants + number))
            })
            .collect();
        let texts: Vec<String> = paths.iter().map(|_| mutated(&text, &mut random)).collect();
        paths
            .iter()
            .zip(&texts)
            .for_each(|(path, text)| std::fs::write(path, text).unwrap());
        let output = project
            .command("check --json")
            .args(paths.iter().map(|path| checked(path)))
            .output()
            .unwrap();
        assert!(
            matches!(output.status.code(), Some(0 | 1)) && output.stderr.is_empty(),
            "{}{texts:#?}",
            stderr(&output)
        );
        for found in json_lines(&output)[0]["diagnostics"].as_array().unwrap() {
            let file = PathBuf::from(found["file"].as_str().unwrap());
            // A mistake in one file can show in another of the user's, but never in one of Plunge's.
            assert!(
                file.starts_with(project.path("")),
                "{found} from {texts:#?}"
            );
            let text = std::fs::read_to_string(&file).unwrap();
            let [line, column] =
                ["line", "column"].map(|key| found[key].as_u64().unwrap() as usize - 1);
            assert!(
                text.split('\n')
                    .nth(line)
                    .is_some_and(|line| column <= line.chars().count()),
                "{found} in {text}"
            );
            assert!(
                !found["message"].as_str().unwrap().contains("pl_"),
                "{found} in {text}"
            );
            refused.insert(file);
        }
        paths
            .iter()
            .for_each(|path| std::fs::remove_file(path).unwrap());
        mutants += MUTANTS;
    }
    assert!(
        mutants > 90 && refused.len() > mutants / 2,
        "{} of {mutants}",
        refused.len()
    );
}

#[test]
fn modules_can_be_cut_and_garbled() {
    try_mutants("modules", "wgsl", Path::to_path_buf);
}

#[test]
fn scenes_can_be_cut_and_garbled() {
    try_mutants("scenes", "toml", Path::to_path_buf);
}

#[test]
fn templates_can_be_cut_and_garbled_under_a_scene() {
    try_mutants("modules/templates", "toml", |mutant| {
        let scene = mutant.with_extension("scene.toml");
        std::fs::write(
            &scene,
            format!(
                "[[emitter]]\nname = 'e'\nfrom = {:?}",
                mutant.file_name().unwrap()
            ),
        )
        .unwrap();
        scene
    });
}
