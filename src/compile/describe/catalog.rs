//! A module's documentation and interface, for `plunge modules` and the manual.

use std::path::Path;

use crate::compile::link::Linker;
use crate::module::{Declaration, Hints, Kind, Module, ModuleFinder, Piece};
use crate::source::{Diagnostics, Memo, Vfs};

#[derive(Default)]
pub struct Description {
    pub doc: String,
    /// False for a library.
    pub has_main: bool,
    pub inputs: Vec<Part>,
    /// The attributes that it declares, such as `Particle.heat`, and the events that it raises.
    pub attributes: Vec<Part>,
    pub events: Vec<Part>,
    /// A library's functions and constants that have a doc comment.
    pub items: Vec<Part>,
}

pub struct Part {
    pub name: String,
    /// For a function, its parameters and result.
    pub ty: String,
    /// The default as it is written in the source.
    pub default: Option<String>,
    pub hints: Hints,
}

impl Part {
    /// Such as `radius: f32 = 1.0`, or `curl(p: vec3f) -> vec3f`.
    pub fn declaration(&self) -> String {
        let colon = if self.ty.is_empty() || self.ty.starts_with('(') {
            ""
        } else {
            ": "
        };
        let default = self
            .default
            .as_ref()
            .map(|default| format!(" = {default}"))
            .unwrap_or_default();
        format!("{}{colon}{}{default}", self.name, self.ty)
    }
}

pub fn describe(path: &Path, vfs: &Vfs, memo: &Memo) -> Result<Description, Diagnostics> {
    let mut sink = Diagnostics::default();
    let Some(site) = sink.accept(vfs.root(path)).map(|file| file.span(0..0)) else {
        return Err(sink);
    };
    let linker = Linker::new(ModuleFinder::for_module(vfs, memo, path), &mut sink);
    let Some(linked) = linker
        .finder
        .load(path, &site, &mut sink)
        .map(|module| linker.file(module, &mut sink))
    else {
        return Err(sink);
    };
    if sink.has_errors() {
        return Err(sink);
    }
    let module = linked.unit.root();
    let mut found = Description {
        doc: module.doc.clone(),
        has_main: module.main().is_some(),
        ..Description::default()
    };
    for (index, declaration) in module.declarations.iter().enumerate() {
        let rest = after_name(module, declaration);
        let part = Part {
            name: declaration.name.clone(),
            ty: linked
                .interface
                .values
                .get(&(0, index))
                .map(|(ty, _)| ty.to_string())
                .unwrap_or_default(),
            default: rest
                .split_once('=')
                .map(|(_, default)| default.trim().into()),
            hints: declaration.hints.clone(),
        };
        match declaration.kind {
            Kind::Input { .. } => found.inputs.push(part),
            Kind::Handle(handle) => found.inputs.push(Part {
                ty: handle.name().into(),
                ..part
            }),
            Kind::Attribute { namespace, .. } => found.attributes.push(Part {
                name: format!("{namespace}.{}", part.name),
                ..part
            }),
            Kind::Event => found.events.push(part),
            Kind::Function | Kind::Value if !found.has_main && !part.hints.doc.is_empty() => {
                found.items.push(Part {
                    ty: if declaration.kind == Kind::Function {
                        rest
                    } else {
                        String::new()
                    },
                    default: None,
                    ..part
                });
            }
            _ => {}
        }
    }
    Ok(found)
}

/// A declaration's text from its name to its body or its end, on one line.
fn after_name(module: &Module, declaration: &Declaration) -> String {
    let ends = declaration.pieces.iter().map(
        |(Piece::Copy(range) | Piece::Insert(_, range) | Piece::Reference(_, range))| range.end,
    );
    let start = declaration.name_range.end;
    let text = &module.snippet.text[start..ends.max().unwrap_or(start).max(start)];
    text.split(['{', ';'])
        .next()
        .unwrap_or("")
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}
