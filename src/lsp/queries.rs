//! Completion, hover, go to definition and references.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use gen_lsp_types as lsp;

use super::definitions::{Context, Definition, owner};
use super::documents::{path_of, real_path};
use super::names::{Name, Set};
use super::project::whole_words;
use super::workspace::{Workspace, is_wgsl};
use crate::module::Namespace;
use crate::scene::may_be_scene;
use crate::source::{SourceFile, Span};

/// A standard module can be in dozens of scenes. An answer looks at no more than this many.
const MAX_SCENES: usize = 2;
/// Completion types this at the cursor, so that there is always a name to ask about.
const PLACEHOLDER: &str = "x";

type Cursor = lsp::TextDocumentPositionParams;

fn file_and_offset(cursor: &Cursor, workspace: &Workspace) -> Option<(Arc<SourceFile>, usize)> {
    let path =
        path_of(&cursor.text_document.uri).filter(|path| is_wgsl(path) || may_be_scene(path))?;
    let file = workspace.documents.vfs().text(&path).ok()?;
    let offset = workspace.documents.offset(&file, cursor.position);
    Some((file, offset))
}

/// Calls `answer` with the name that the offset is in, or at the end of.
fn with_name<T>(
    file: &Arc<SourceFile>,
    offset: usize,
    workspace: &mut Workspace,
    answer: impl FnOnce(&Context<'_>, &Name) -> Option<T>,
) -> Option<T> {
    let (scenes, vfs) = (
        workspace.scenes_of(&file.path, MAX_SCENES),
        workspace.documents.vfs(),
    );
    let context = Context::new(file, &scenes, &vfs, &workspace.memo);
    let name = context
        .names()
        .into_iter()
        .rfind(|name| name.range.start <= offset && offset <= name.range.end)?;
    answer(&context, &name)
}

fn markdown(value: String) -> lsp::MarkupContent {
    lsp::MarkupContent {
        kind: lsp::MarkupKind::Markdown,
        value,
    }
}

pub fn completion(cursor: &Cursor, workspace: &mut Workspace) -> Vec<lsp::CompletionItem> {
    let Some((file, offset)) = file_and_offset(cursor, workspace) else {
        return Vec::new();
    };
    let typed = file.with_text(&[&file.text[..offset], PLACEHOLDER, &file.text[offset..]].concat());
    let found = with_name(&typed, offset, workspace, |context, name| {
        (!name.is_declaration).then(|| (name.clone(), context.candidates(name)))
    });
    let Some((name, mut candidates)) = found else {
        return Vec::new();
    };
    let rest = &file.text[offset..];
    let end = offset
        + rest
            .find(|next| !unicode_ident::is_xid_continue(next))
            .unwrap_or(rest.len());
    let range = workspace.documents.range(&file.span(name.range.start..end));

    let mut listed = HashSet::new();
    // A half-typed `import` or declaration would offer itself.
    candidates.retain(|candidate| {
        candidate.name != typed.text[name.range.clone()]
            || candidate
                .place
                .as_ref()
                .is_none_or(|place| place.file != typed)
    });
    candidates.retain(|candidate| listed.insert(candidate.name.clone()));
    let item = |(rank, candidate): (usize, Definition)| lsp::CompletionItem {
        text_edit: Some(lsp::CompletionItemTextEdit::TextEdit(lsp::TextEdit {
            range,
            new_text: candidate.name.clone(),
        })),
        label: candidate.name,
        kind: Some(candidate.kind),
        detail: Some(candidate.signature).filter(|signature| !signature.is_empty()),
        documentation: (!candidate.doc.is_empty())
            .then(|| lsp::Documentation::MarkupContent(markdown(candidate.doc))),
        sort_text: Some(format!("{rank:04}")),
        ..lsp::CompletionItem::default()
    };
    candidates.into_iter().enumerate().map(item).collect()
}

fn resolve(cursor: &Cursor, workspace: &mut Workspace) -> Option<(Span, Name, Definition)> {
    let (file, offset) = file_and_offset(cursor, workspace)?;
    with_name(&file, offset, workspace, |context, name| {
        Some((
            file.span(name.range.clone()),
            name.clone(),
            context.resolve(name)?,
        ))
    })
}

pub fn hover(cursor: &Cursor, workspace: &mut Workspace) -> Option<lsp::Hover> {
    let (span, _, Definition { signature, doc, .. }) = resolve(cursor, workspace)?;
    let code = (!signature.is_empty()).then(|| format!("```wgsl\n{signature}\n```"));
    let parts = Vec::from_iter(code.into_iter().chain((!doc.is_empty()).then_some(doc)));
    (!parts.is_empty()).then(|| lsp::Hover {
        contents: lsp::Contents::MarkupContent(markdown(parts.join("\n\n"))),
        range: Some(workspace.documents.range(&span)),
    })
}

pub fn definition(cursor: &Cursor, workspace: &mut Workspace) -> Option<Vec<lsp::Location>> {
    let (.., definition) = resolve(cursor, workspace)?;
    Some(vec![workspace.documents.location(&definition.place?)?])
}

/// For the names that are shared by a whole scene, the set in which they are declared. Several
/// modules can declare one attribute or event.
fn shared_set(set: &Set) -> Option<Set> {
    match set {
        Set::Attributes(namespace) | Set::AttributesAnywhere(namespace) => {
            Some(Set::Attributes(owner(*namespace)))
        }
        Set::Domains => Some(Set::Grids),
        Set::Events | Set::Data | Set::Emitters | Set::Grids => Some(set.clone()),
        _ => None,
    }
}

pub fn references(
    cursor: &Cursor,
    with_declarations: bool,
    workspace: &mut Workspace,
) -> Option<Vec<lsp::Location>> {
    let (asked, name, definition) = resolve(cursor, workspace)?;
    let (shared, path) = (shared_set(&name.set), &asked.file.path);
    let (scenes, vfs) = (
        workspace.scenes_of(path, usize::MAX),
        workspace.documents.vfs(),
    );

    let read = scenes
        .iter()
        .flat_map(|scene| &scene.files)
        .filter(|path| is_wgsl(path) || may_be_scene(path));
    let mut files = Vec::from_iter(read.filter_map(|path| vfs.text(path).ok()));
    // The engine's shaders are no modules, and its own use of a name is of no help.
    files.retain(|file| {
        !file
            .path
            .starts_with(crate::source::Vfs::standard_path("shaders"))
    });
    // Another scene's `User.power` is another value.
    if shared.is_none() || scenes.is_empty() && shared != Some(Set::Attributes(Namespace::User)) {
        files.extend(workspace.projects.files_around(path, &vfs));
    }
    files.extend(
        definition
            .place
            .iter()
            .map(|place| place.file.clone())
            .chain([asked.file.clone()]),
    );
    // A module may be named by a path, which has its name in it.
    let is_file = matches!(name.set, Set::Modules | Set::Libraries | Set::Templates);
    let word = definition
        .place
        .as_ref()
        .filter(|_| is_file)
        .map_or(definition.name.clone(), |place| place.file.stem());
    files.retain(|file| whole_words(&file.text, &word).next().is_some());

    let identity = |place: &Span| (real_path(&place.file.path), place.range.start);
    let target = definition.place.as_ref().map(identity);
    let mut found = Vec::new();
    for file in
        BTreeMap::from_iter(files.iter().map(|file| (real_path(&file.path), file))).into_values()
    {
        let context = Context::new(
            file,
            if *file == asked.file { &scenes } else { &[] },
            &vfs,
            &workspace.memo,
        );
        let is_same = |other: &Name| match &shared {
            Some(_) => shared_set(&other.set) == shared && context.text_of(other) == word,
            None => {
                context.text_of(other).contains(&word)
                    && context.resolve(other).is_some_and(|own| {
                        own.place.as_ref().map(identity) == target
                            && (target.is_some() || other.set == name.set && own.name == word)
                    })
            }
        };
        let names = context
            .names()
            .into_iter()
            .filter(|other| (with_declarations || !other.is_declaration) && is_same(other));
        found.extend(
            names.filter_map(|other| workspace.documents.location(&file.span(other.range))),
        );
    }
    Some(found)
}
