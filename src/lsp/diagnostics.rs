//! Works out the diagnostics of the open documents, and their quick fixes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use gen_lsp_types as lsp;
use url::Url;

use super::documents::{Documents, real_path};
use super::project::whole_words;
use super::workspace::{Workspace, is_wgsl};
use crate::scene::may_be_scene;
use crate::source::{Diagnostic, Diagnostics, Severity, Span};

/// What the editor has been told.
#[derive(Default)]
pub struct Published(BTreeMap<Url, lsp::PublishDiagnosticsParams>);

impl Published {
    /// The next update will tell the editor about the file, even if nothing has changed.
    pub fn repeat(&mut self, uri: &Url) {
        self.0.remove(uri);
    }

    /// The notifications that bring the editor up to date.
    pub fn update(&mut self, workspace: &mut Workspace) -> Vec<lsp::PublishDiagnosticsParams> {
        let open = open_paths(workspace);
        let all = diagnostics_around(&open, workspace);
        let documents = &workspace.documents;
        let empty = |uri: &Url, version| lsp::PublishDiagnosticsParams {
            uri: uri.clone(),
            version,
            diagnostics: Vec::new(),
        };
        let open = documents.0.values().map(|document| {
            (
                document.uri.clone(),
                empty(&document.uri, Some(document.version)),
            )
        });
        let mut now = BTreeMap::from_iter(open);
        for diagnostic in all
            .iter()
            .filter(|diagnostic| !diagnostic.span.file.is_built_in())
        {
            if let Some(uri) = documents.uri(&diagnostic.span.file) {
                let of_file = now.entry(uri).or_insert_with_key(|uri| empty(uri, None));
                of_file.diagnostics.push(convert(diagnostic, documents));
            }
        }
        let cleared = self
            .0
            .keys()
            .filter(|uri| !now.contains_key(*uri))
            .map(|uri| empty(uri, None));
        let changed = now
            .values()
            .filter(|file| self.0.get(&file.uri) != Some(file))
            .cloned();
        let notifications = changed.chain(cleared).collect();
        self.0 = now;
        notifications
    }
}

fn open_paths(workspace: &Workspace) -> Vec<PathBuf> {
    let paths = workspace
        .documents
        .0
        .values()
        .map(|document| document.path.clone());
    paths
        .filter(|path| is_wgsl(path) || may_be_scene(path))
        .collect()
}

/// The scenes that an update would have to check first.
pub fn unchecked_scenes(workspace: &mut Workspace) -> BTreeSet<PathBuf> {
    let (open, vfs) = (open_paths(workspace), workspace.documents.vfs());
    let users = open
        .iter()
        .flat_map(|path| workspace.projects.possible_users(path, &vfs));
    let mut scenes = BTreeSet::from_iter(users);
    scenes.retain(|scene| !workspace.is_analysed(scene));
    scenes
}

/// A file is checked in the scenes that use it, and alone only if there are none.
fn diagnostics_around(paths: &[PathBuf], workspace: &mut Workspace) -> Diagnostics {
    let mut all = Diagnostics::default();
    for path in paths {
        let (real, mut analyses) = (real_path(path), workspace.scenes_of(path, usize::MAX));
        analyses.retain(|analysis| analysis.covers(&real));
        if analyses.is_empty() {
            analyses.push(workspace.analysis(path));
        }
        for analysis in analyses {
            all.extend(analysis.diagnostics(&workspace.memo).iter().cloned());
        }
    }
    all.sort();
    all
}

fn convert(diagnostic: &Diagnostic, documents: &Documents) -> lsp::Diagnostic {
    let related = diagnostic.related.iter().filter_map(|(span, label)| {
        Some(lsp::DiagnosticRelatedInformation {
            location: documents.location(span)?,
            message: label.clone(),
        })
    });
    let notes = diagnostic
        .notes
        .iter()
        .map(|note| format!("\nnote: {note}"));
    lsp::Diagnostic {
        range: documents.range(&diagnostic.span),
        severity: Some(match diagnostic.severity {
            Severity::Error => lsp::DiagnosticSeverity::Error,
            Severity::Warning => lsp::DiagnosticSeverity::Warning,
        }),
        source: Some("plunge".into()),
        message: lsp::Message::String(diagnostic.message.clone() + &notes.collect::<String>()),
        related_information: Some(Vec::from_iter(related)).filter(|all| !all.is_empty()),
        ..lsp::Diagnostic::default()
    }
}

/// A fix for each "did you mean" on the lines of the range.
pub fn quick_fixes(
    path: &Path,
    range: lsp::Range,
    workspace: &mut Workspace,
) -> Vec<lsp::CodeAction> {
    let (real, all) = (
        real_path(path),
        diagnostics_around(&[path.into()], workspace),
    );
    let documents = &workspace.documents;
    let is_asked_for = |span: &Span| {
        let own = documents.range(span);
        real_path(&span.file.path) == real
            && own.start.line <= range.end.line
            && range.start.line <= own.end.line
    };
    let fix = |diagnostic: &Diagnostic| {
        let (span, new_text) = replacement(diagnostic)?;
        let edit = lsp::TextEdit {
            range: documents.range(&span),
            new_text,
        };
        (is_asked_for(&diagnostic.span) || is_asked_for(&span)).then_some(lsp::CodeAction {
            title: format!("Change to `{}`", edit.new_text),
            kind: Some(lsp::CodeActionKind::QuickFix),
            diagnostics: Some(vec![convert(diagnostic, documents)]),
            is_preferred: Some(true),
            edit: Some(lsp::WorkspaceEdit {
                changes: Some([(documents.uri(&span.file)?, vec![edit])].into()),
                ..lsp::WorkspaceEdit::default()
            }),
            ..lsp::CodeAction::default()
        })
    };
    let mut fixes = Vec::from_iter(all.iter().filter_map(fix));
    // Several scenes can report one mistake in different words.
    fixes.dedup_by(|one, other| one.edit == other.edit);
    // The one under the cursor comes first.
    fixes.sort_by_key(|fix| {
        let at = |at: lsp::Position| (at.line, at.character);
        !fix.diagnostics
            .iter()
            .flatten()
            .any(|own| at(own.range.start) <= at(range.end) && at(range.start) <= at(own.range.end))
    });
    fixes
}

/// The misspelt name and its replacement.
fn replacement(diagnostic: &Diagnostic) -> Option<(Span, String)> {
    let suggestion = diagnostic.suggestion.as_ref()?;
    let typed = suggestion.typed.as_str();
    let spans = diagnostic
        .related
        .iter()
        .map(|(span, _)| span)
        .chain([&diagnostic.span]);
    // The name may follow the span, as in `source[id].name`, or be in another key of its table.
    let candidates = spans
        .filter(|span| !span.file.is_built_in())
        .flat_map(|span| {
            whole_words(&span.file.text, typed).map(move |at| {
                let is_near = at >= span.range.start || span.line_range().contains(&at);
                let distance = at.abs_diff(span.range.end.saturating_sub(typed.len()));
                let found = span.file.span(at..at + typed.len());
                (
                    (
                        !span.range.contains(&at),
                        !is_near,
                        at < span.range.start,
                        distance,
                    ),
                    found,
                )
            })
        });
    let in_code = |(_, span): &(_, Span)| {
        let before = span.file.text[span.line_range().start..span.range.start].trim_start();
        !before.starts_with('#') && !before.starts_with("//")
    };
    let (_, span) = candidates.filter(in_code).min_by_key(|(rank, _)| *rank)?;
    // A path such as `solve/drag` is no bare key.
    let is_quoted = span.file.text[..span.range.start].ends_with(['"', '\'']);
    let needs_quotes = suggestion.meant.contains(['/', ' ']) && !is_quoted;
    Some((
        span,
        if needs_quotes {
            crate::scene::quoted(&suggestion.meant)
        } else {
            suggestion.meant.clone()
        },
    ))
}
