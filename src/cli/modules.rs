//! `plunge modules`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{Failure, print, reference};
use crate::compile::{self, Description, Part};
use crate::live::show_diagnostics;
use crate::scene;
use crate::source::{Memo, Vfs, did_you_mean};

#[derive(clap::Args)]
pub struct Arguments {
    /// A standard module, library or template to describe, or a module's file. Without one, all are
    /// listed.
    name: Option<String>,
    /// Print JSON.
    #[arg(long, conflicts_with = "markdown")]
    json: bool,
    /// Print the manual's reference page.
    #[arg(long, conflicts_with = "name")]
    markdown: bool,
}

pub struct Entry {
    pub name: String,
    /// Its folder in the standard library.
    pub category: String,
    pub description: Description,
}

impl Entry {
    /// The first sentence of its doc comment.
    pub fn summary(&self) -> &str {
        let doc = self.description.doc.lines().next().unwrap_or("");
        doc.find(". ").map_or(doc, |end| &doc[..=end])
    }
}

fn stem(path: &Path) -> String {
    path.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into()
}

/// The standard modules and libraries, and then the templates.
fn standard_files() -> Vec<PathBuf> {
    let vfs = Vfs::on_disk();
    [
        vfs.find(&Vfs::standard_path("modules"), "wgsl").to_vec(),
        scene::templates(&vfs),
    ]
    .concat()
}

pub fn find_standard(name: &str) -> Result<PathBuf, Failure> {
    let all = standard_files();
    let found = all
        .iter()
        .find(|path| stem(path) == name || path.ends_with(name))
        .cloned();
    let names: Vec<String> = all.iter().map(|path| stem(path)).collect();
    let hint = did_you_mean(name, names.iter().map(String::as_str));
    found.ok_or_else(|| {
        Failure::Run(format!(
            "there is no standard module or template `{name}`{hint}"
        ))
    })
}

fn entry(path: &Path, vfs: &Vfs, memo: &Memo) -> Result<Entry, Failure> {
    let description = if path
        .extension()
        .is_some_and(|extension| extension == "toml")
    {
        let text = &vfs.text(path)?.text;
        let comment: Vec<&str> = text
            .lines()
            .map_while(|line| line.strip_prefix("# "))
            .collect();
        Description {
            doc: comment.join(" "),
            ..Description::default()
        }
    } else {
        compile::describe(path, vfs, memo).map_err(|diagnostics| {
            show_diagnostics(&diagnostics);
            Failure::Run(String::new())
        })?
    };
    let folder = path
        .strip_prefix(Vfs::standard_path("modules"))
        .ok()
        .and_then(|inner| inner.iter().next());
    let folder = folder.map_or("yours".into(), |folder| folder.to_string_lossy());
    let category = if description.has_main || folder == "templates" {
        folder.into()
    } else {
        "libraries".into()
    };
    Ok(Entry {
        name: stem(path),
        category,
        description,
    })
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let (vfs, memo) = (Vfs::on_disk(), Memo::default());
    let paths = match &arguments.name {
        Some(name) if vfs.metadata(Path::new(name)).is_file => vec![name.into()],
        Some(name) => vec![find_standard(name)?],
        None => standard_files(),
    };

    let describe = || {
        paths
            .iter()
            .map(|path| entry(path, &vfs, &memo))
            .collect::<Result<Vec<_>, _>>()
    };
    let mut entries = compile::with_deep_stack(describe)??;
    entries.sort_by_key(|entry| (reference::rank(&entry.category), entry.name.clone()));
    Ok(match &entries[..] {
        _ if arguments.json => {
            print(json!({"modules": entries.iter().map(to_json).collect::<Vec<_>>()}))
        }
        _ if arguments.markdown => print(reference::page(&entries).trim_end()),
        [entry] if entry.category == "templates" => print(vfs.text(&paths[0])?.text.trim_end()),
        [entry] => describe_one(entry),
        _ => list(&entries),
    }?)
}

fn list(entries: &[Entry]) -> std::io::Result<()> {
    for group in entries.chunk_by(|a, b| a.category == b.category) {
        print(&group[0].category)?;
        group
            .iter()
            .try_for_each(|entry| print(format!("  {:<20} {}", entry.name, entry.summary())))?;
    }
    print("\n`plunge modules NAME` describes one, and `plunge eject NAME` copies it for editing.")
}

fn describe_one(
    Entry {
        name, description, ..
    }: &Entry,
) -> std::io::Result<()> {
    print(format!("{name}\n\n{}", description.doc))?;
    let Description {
        inputs,
        attributes,
        events,
        items,
        ..
    } = description;
    for (title, parts) in [
        ("inputs", inputs),
        ("attributes", attributes),
        ("events", events),
        ("functions", items),
    ] {
        if !parts.is_empty() {
            print(format!("\n{title}"))?;
        }
        for part @ Part { hints, .. } in parts {
            let unit = hints.unit.iter().map(String::clone);
            let notes: Vec<String> = unit
                .chain(hints.range.map(|[low, high]| format!("{low} to {high}")))
                .collect();
            let notes = if notes.is_empty() {
                String::new()
            } else {
                format!("   ({})", notes.join(", "))
            };
            print(format!("  {}{notes}\n      {}", part.declaration(), hints.doc).trim_end())?;
        }
    }
    Ok(())
}

fn to_json(
    Entry {
        name,
        category,
        description,
    }: &Entry,
) -> serde_json::Value {
    let parts = |parts: &[Part]| -> Vec<_> {
        let part = |Part {
                        name,
                        ty,
                        default,
                        hints,
                    }: &Part| json!({"name": name, "type": ty, "default": default, "unit": hints.unit, "range": hints.range, "doc": hints.doc});
        parts.iter().map(part).collect()
    };
    let Description {
        doc,
        inputs,
        attributes,
        events,
        items,
        ..
    } = description;
    json!({"name": name, "category": category, "doc": doc, "inputs": parts(inputs), "attributes": parts(attributes), "events": parts(events), "functions": parts(items)})
}
