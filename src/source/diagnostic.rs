//! Errors and warnings, kept with their spans and rendered late.

use codespan_reporting::files::SimpleFiles;
use codespan_reporting::{diagnostic as report, term};
use serde_json::{Value, json};

use super::span::{Relocation, Span};
use super::suggest::{closest, quoted_list};

/// The most errors that are kept for one file, and the most warnings.
const MAX_FOR_A_FILE: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub span: Span,
    /// Other places that explain it.
    pub related: Vec<(Span, String)>,
    pub notes: Vec<String>,
    pub cause: Option<Cause>,
    pub suggestion: Option<Box<Suggestion>>,
}

/// The two names of a "did you mean", for an editor's quick fix.
#[derive(Clone, Debug, PartialEq)]
pub struct Suggestion {
    pub typed: String,
    pub meant: String,
}

/// Marks the kinds of diagnostic that other code acts on, so that it never has to match a message.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    UnknownAttribute,
    /// The code needs chains, and its emitter has none.
    NoChains,
    /// A mesh is drawn without one of its images.
    UnreadImage,
}

impl Diagnostic {
    pub fn error(span: &Span, message: impl Into<String>) -> Self {
        let (related, notes) = Default::default();
        Self {
            severity: Severity::Error,
            message: message.into(),
            span: span.clone(),
            related,
            notes,
            cause: None,
            suggestion: None,
        }
    }

    pub fn warning(span: &Span, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Warning,
            ..Self::error(span, message)
        }
    }

    pub fn related(mut self, span: &Span, label: impl Into<String>) -> Self {
        self.related.push((span.clone(), label.into()));
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn because(self, cause: Cause) -> Self {
        Self {
            cause: Some(cause),
            ..self
        }
    }

    pub fn relocated(&self, relocation: &Relocation) -> Self {
        let related = self
            .related
            .iter()
            .map(|(span, label)| (relocation.apply(span), label.clone()))
            .collect();
        Self {
            span: relocation.apply(&self.span),
            related,
            ..self.clone()
        }
    }

    /// Ends the message with "did you mean", if there is a `meant`.
    pub fn did_you_mean(mut self, typed: &str, meant: Option<&str>) -> Self {
        if let Some(meant) = meant {
            self.message += &format!("; did you mean `{meant}`?");
            self.suggestion = Some(Box::new(Suggestion {
                typed: typed.into(),
                meant: meant.into(),
            }));
        }
        self
    }

    /// Adds "did you mean" when one of `known` is spelled like `name`, and otherwise lists them.
    pub fn suggest<'a>(mut self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        const LONGEST_USEFUL_LIST: usize = 24;
        let known: Vec<&str> = known.into_iter().collect();
        let meant = closest(name, known.iter().copied());
        if meant.is_none() && (1..=LONGEST_USEFUL_LIST).contains(&known.len()) {
            self.notes
                .push(format!("known here: {}", quoted_list(known)));
        }
        self.did_you_mean(name, meant)
    }

    /// Renders it in the style of rustc.
    pub fn render(&self, out: &mut dyn term::WriteStyle) {
        let mut files = SimpleFiles::new();
        let mut known: Vec<&Span> = Vec::new();
        let mut labels = Vec::new();
        let related = self
            .related
            .iter()
            .map(|(span, text)| (report::LabelStyle::Secondary, span, text.as_str()));
        for (style, span, text) in [(report::LabelStyle::Primary, &self.span, "")]
            .into_iter()
            .chain(related)
        {
            let id = known
                .iter()
                .position(|other| other.file == span.file)
                .unwrap_or_else(|| {
                    known.push(span);
                    files.add(
                        span.file.path.display().to_string(),
                        span.file.text.as_str(),
                    )
                });
            labels.push(report::Label::new(style, id, span.range.clone()).with_message(text));
        }
        let severity = match self.severity {
            Severity::Error => report::Severity::Error,
            Severity::Warning => report::Severity::Warning,
        };
        let report = report::Diagnostic::new(severity)
            .with_message(&self.message)
            .with_labels(labels)
            .with_notes(
                self.notes
                    .iter()
                    .map(|note| format!("note: {note}"))
                    .collect(),
            );
        let config = term::Config {
            chars: term::Chars::ascii(),
            ..Default::default()
        };
        // Ignore write errors: there is nowhere left to report them.
        let _ = term::emit_to_write_style(out, &config, &files, &report);
    }

    pub fn to_json(&self) -> Value {
        let place = |span: &Span, message: &str| json!({"file": span.file.path.to_string_lossy(), "line": span.line(), "column": span.column(), "message": message});
        let mut object = place(&self.span, &self.message);
        object["severity"] = json!(if self.severity == Severity::Error {
            "error"
        } else {
            "warning"
        });
        object["notes"] = json!(self.notes);
        object["related"] = self
            .related
            .iter()
            .map(|(span, label)| place(span, label))
            .collect();
        object
    }
}

/// The diagnostics of one run. Duplicates of a message at one span are dropped, however many stacks
/// report it.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics(Vec<Diagnostic>);

impl Diagnostics {
    pub fn push(&mut self, mut new: Diagnostic) {
        let is_alike = |old: &&Diagnostic| {
            old.severity == new.severity && old.span.file.path == new.span.file.path
        };
        let alike: Vec<&Diagnostic> = self.0.iter().filter(is_alike).collect();
        if alike.len() == MAX_FOR_A_FILE {
            return;
        }
        if new.severity == Severity::Error {
            new.explain_pasting();
        }
        if !alike
            .iter()
            .any(|old| old.message == new.message && old.span == new.span)
        {
            self.0.push(new);
        }
    }

    pub fn error(&mut self, span: &Span, message: impl Into<String>) {
        self.push(Diagnostic::error(span, message));
    }

    /// The value, or `None` after recording the problem.
    pub fn accept<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|diagnostic| self.push(diagnostic)).ok()
    }

    pub fn has_errors(&self) -> bool {
        self.count(Severity::Error) > 0
    }

    /// Adds the diagnostics of a cached result.
    pub fn extend_relocated(&mut self, cached: &Self, relocation: &Relocation) {
        self.extend(
            cached
                .iter()
                .map(|diagnostic| diagnostic.relocated(relocation)),
        );
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.iter()
            .filter(|diagnostic| diagnostic.severity == severity)
            .count()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Diagnostic> {
        self.0.iter()
    }

    /// Errors first, then in reading order.
    pub fn sort(&mut self) {
        self.0.sort_by_key(|d| {
            (
                d.severity != Severity::Error,
                d.span.file.path.clone(),
                d.span.range.start,
            )
        });
    }

    pub fn to_json(&self) -> Value {
        self.iter().map(Diagnostic::to_json).collect()
    }
}

impl Extend<Diagnostic> for Diagnostics {
    fn extend<T: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: T) {
        diagnostics
            .into_iter()
            .for_each(|diagnostic| self.push(diagnostic));
    }
}

impl IntoIterator for Diagnostics {
    type Item = Diagnostic;
    type IntoIter = std::vec::IntoIter<Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}
