//! The manual's reference page, made from the standard modules' comments and the tables of
//! built-ins.

use super::modules::Entry;
use crate::compile::{Description, Part};
use crate::module::{BuiltinFunction, BuiltinValue, ENGINE, FUNCTIONS, Namespace, SURFACE};

/// Each category, its heading, and what its members have in common.
const CATEGORIES: [(&str, &str, &str); 13] = [
    (
        "spawn",
        "Spawning",
        "For `emitter_update`, except `initialize`, which is for `particle_spawn`.",
    ),
    ("location", "Locations", "For `particle_spawn`."),
    (
        "velocity",
        "Velocities",
        "For `particle_spawn`, except `limit_speed`.",
    ),
    (
        "forces",
        "Forces",
        "For `particle_update`, ending with `solve_forces`.",
    ),
    (
        "collision",
        "Collisions and kill volumes",
        "For `particle_update` or a stage, after `solve_forces`.",
    ),
    (
        "appearance",
        "Appearance",
        "For `particle_update`. The modules for colour and size multiply together. The first of them resets the attribute to its \
         value at birth, so put your own changes after them.",
    ),
    (
        "materials",
        "Materials",
        "For a renderer's [`material`](drawing.md#materials).",
    ),
    (
        "ropes",
        "Ropes",
        "For emitters with `links`. [Ropes](ropes.md) shows how they fit together.",
    ),
    (
        "cloth",
        "Cloth",
        "For emitters with `links` and `columns`. [Ropes](ropes.md#cloth) shows how they fit together.",
    ),
    (
        "smoke",
        "Smoke",
        "[Grids and fluids](grids.md#smoke) shows how they fit together.",
    ),
    (
        "liquid",
        "Liquid",
        "[Grids and fluids](grids.md#liquid) shows how they fit together.",
    ),
    (
        "templates",
        "Templates",
        "Emitters to [inherit](scenes.md#reusing-emitters) with `from`.",
    ),
    (
        "libraries",
        "Libraries",
        "A module says `import noise;` and calls `noise::curl(p)`. Expressions need no import.",
    ),
];

pub fn rank(category: &str) -> usize {
    CATEGORIES
        .iter()
        .position(|(known, ..)| *known == category)
        .unwrap_or(CATEGORIES.len())
}

pub fn page(entries: &[Entry]) -> String {
    let mut page = String::from(
        "# Standard modules\n\n<!-- Made by `plunge modules --markdown` from the comments in modules/ and from src/module/builtins.rs. Edit those. -->\n\n\
         These are ordinary files, built into the binary from [`modules/`](../modules). `plunge eject NAME` copies one into your\n\
         project, where it replaces the standard one. A range gives the ends of the slider; other values are allowed.\n\
         The [built-in functions](#built-in-functions), [`Engine`](#engine) and [`Surface`](#surface) are at the end.\n\n",
    );
    let groups = || entries.chunk_by(|a, b| a.category == b.category);
    let heading = |group: &[Entry]| {
        CATEGORIES
            .get(rank(&group[0].category))
            .copied()
            .unwrap_or(("", "Others", ""))
    };
    page += "| Kind | Names |\n|---|---|\n";
    for group in groups() {
        let links: Vec<String> = group
            .iter()
            .map(|Entry { name, .. }| format!("[{name}](#{name})"))
            .collect();
        page += &format!("| {} | {} |\n", heading(group).1, links.join(", "));
    }
    for group in groups() {
        let (_, title, lead) = heading(group);
        page += &format!("\n## {title}\n\n{lead}\n");
        group.iter().for_each(|entry| page += &section(entry));
    }
    page + &builtins()
}

fn builtins() -> String {
    let mut text = String::from("\n## Built-in functions\n\n| Function | Meaning |\n|---|---|\n");
    for BuiltinFunction {
        name,
        parameters,
        result,
        doc,
        ..
    } in &FUNCTIONS
    {
        let result = result.map(|ty| format!(" -> {ty}")).unwrap_or_default();
        text += &format!("| `{name}({parameters}){result}` | {doc} |\n");
    }
    for (namespace, values) in [
        (Namespace::Engine, &ENGINE[..]),
        (Namespace::Surface, &SURFACE[..]),
    ] {
        text +=
            &format!("\n## {namespace}\n\n| `{namespace}.` | Type | Meaning |\n|---|---|---|\n");
        for BuiltinValue { name, ty, doc, .. } in values {
            text += &format!("| `{name}` | `{ty}` | {doc} |\n");
        }
    }
    text
}

fn section(
    Entry {
        name, description, ..
    }: &Entry,
) -> String {
    let Description {
        doc,
        inputs,
        attributes,
        events,
        items,
        ..
    } = description;
    let mut text = format!("\n### {name}\n\n{doc}\n");
    if !inputs.is_empty() {
        text += "\n| Input | Unit | Range | Meaning |\n|---|---|---|---|\n";
    }
    for input @ Part { hints, .. } in inputs {
        let (unit, range) = (
            hints.unit.as_deref().unwrap_or(""),
            hints.range.map(|[low, high]| format!("{low} to {high}")),
        );
        text += &format!(
            "| `{}` | {unit} | {} | {} |\n",
            input.declaration(),
            range.unwrap_or_default(),
            hints.doc
        );
    }
    if !items.is_empty() {
        text += "\n| Name | Meaning |\n|---|---|\n";
    }
    items.iter().for_each(|item| {
        text += &format!(
            "| `{}` | {} |\n",
            item.declaration(),
            item.hints.doc.replace('\n', " ")
        )
    });
    if !attributes.is_empty() {
        text += &format!(
            "\nDeclares {}.\n",
            crate::source::quoted_list(attributes.iter().map(|part| part.name.as_str()))
        );
    }
    events
        .iter()
        .for_each(|event| text += &format!("\nRaises `{}`: {}\n", event.name, event.hints.doc));
    text
}
