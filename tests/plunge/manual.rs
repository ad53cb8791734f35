//! Every scene and module that the manual shows works, and its links lead somewhere.

use std::path::{Path, PathBuf};

use crate::portability::files_in;
use crate::support::*;

fn pages() -> Vec<PathBuf> {
    let pages = files_in("docs").into_iter().chain(files_in(""));
    pages
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .collect()
}

/// Each block's language and text.
fn blocks(page: &Path) -> Vec<(String, String)> {
    let text = std::fs::read_to_string(page).unwrap();
    let blocks = text
        .split("```")
        .skip(1)
        .step_by(2)
        .map(|block| block.split_once('\n').unwrap());
    blocks
        .map(|(language, text)| (language.into(), text.into()))
        .collect()
}

/// The file that a block's first line names.
fn file_of(text: &str) -> Option<&str> {
    let name = text
        .lines()
        .next()?
        .strip_prefix(['#', '/'])?
        .trim_start_matches(['/', ' '])
        .split(',')
        .next()?;
    (name.ends_with(".toml") || name.ends_with(".wgsl")).then_some(name)
}

/// A fragment with the scene around it that its page takes for granted.
fn whole_scene(text: &str) -> String {
    let before = match text {
        _ if text.starts_with("[[emitter.") || text.starts_with("particle_") => {
            "user.power = 1\n[[emitter]]\nname = 'rockets'\ncapacity = 2\nlinks = 2\n"
        }
        _ if text.starts_with(['[', '#']) => "",
        _ => "[user]\n",
    };
    format!("{before}{text}")
}

#[test]
fn every_scene_and_module_in_the_manual_is_free_of_diagnostics() {
    let mut checked = 0;
    for page in pages()
        .into_iter()
        .filter(|page| !page.ends_with("tutorial.md"))
    {
        let (project, mut names) = (Project::new("seed = 1"), Vec::new());
        project.write("emitters/sparks.toml", "from = 'fountain'");
        project.write(
            "effects/impact.toml",
            &format!("user.power = 1\n{}", burst(1, "")),
        );
        std::fs::create_dir(project.path("data")).unwrap();
        for data in files_in("scenes/data") {
            std::fs::copy(&data, project.path("data").join(data.file_name().unwrap())).unwrap();
        }
        for (index, (language, text)) in blocks(&page).into_iter().enumerate() {
            let name = file_of(&text).map_or(format!("block{index}.{language}"), String::from);
            match language.as_str() {
                "toml" if text.starts_with("[dependencies]") => continue,
                "toml" => project.write(&name, &whole_scene(&text)),
                "wgsl" => project.write(&name, &text),
                _ => continue,
            }
            names.push(name);
        }
        checked += names.len();
        assert_eq!(
            project.check(&format!("scene.toml {}", names.join(" "))),
            [""; 0],
            "{}",
            page.display()
        );
    }
    assert!(checked > 15);
}

#[test]
fn the_tutorial_leads_to_a_tentacle_without_closing_the_window() {
    let mut blocks = blocks(&Path::new(ROOT).join("docs/tutorial.md")).into_iter();
    let project = Project::new(&blocks.next().unwrap().1);
    let mut live = project.live();
    for (language, text) in blocks {
        let side = |sign: char| -> String {
            text.split_inclusive('\n')
                .filter(|line| line.starts_with([' ', sign]))
                .map(|line| &line[1..])
                .collect()
        };
        match language.as_str() {
            "diff" => project.edit("scene.toml", &side('-'), &side('+')),
            "toml" => project.write(
                "scene.toml",
                &(std::fs::read_to_string(project.path("scene.toml")).unwrap() + &text),
            ),
            "wgsl" => project.write(file_of(&text).unwrap(), &text),
            _ => assert!(
                project
                    .run(text.strip_prefix("plunge ").unwrap())
                    .status
                    .success(),
                "{text}"
            ),
        }
        if ["diff", "toml"].contains(&language.as_str()) {
            assert_eq!(
                live.expect("reloaded")["diagnostics"],
                serde_json::json!([])
            );
        }
        live.step(40);
    }
    let arm = vectors(of(&live.state(), "arm", "position"));
    assert_near(
        arm.windows(2).map(|link| link[0].distance(link[1])).sum(),
        2.0,
        0.01,
    );
    assert!(
        arm[0].length() < 1e-6
            && arm[31].y > 1.0
            && arm.iter().any(|joint| joint.with_y(0.0).length() > 0.1)
    );
    assert!(project.path("tentacle.gif").is_file());
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        heading
            .to_lowercase()
            .replace(' ', "-")
            .replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        for link in text
            .split("](")
            .skip(1)
            .map(|rest| rest.split(')').next().unwrap())
        {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                page.clone()
            } else {
                page.parent().unwrap().join(file)
            };
            let has_heading = || {
                let text = std::fs::read_to_string(&target).unwrap();
                text.lines().any(|line| {
                    line.starts_with('#') && anchor(line.trim_start_matches(['#', ' '])) == heading
                })
            };
            let is_elsewhere = link.contains("://") || link.starts_with("Self::");
            assert!(
                is_elsewhere || target.exists() && (heading.is_empty() || has_heading()),
                "{link} in {}",
                page.display()
            );
        }
    }
}
