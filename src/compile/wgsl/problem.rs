//! An error in generated code, and its mapping back to the user's source.

use std::ops::Range;

use super::code::Code;
use crate::source::{Diagnostic, Span};

/// A naga error. Its ranges are in the generated code.
pub struct Problem {
    pub message: String,
    /// The first label is the primary one.
    pub labels: Vec<(Range<usize>, String)>,
    pub notes: Vec<String>,
    /// The name that has no definition, if that is the problem.
    pub undefined: Option<String>,
}

impl Problem {
    pub fn at(range: Range<usize>, message: String) -> Self {
        Self {
            message,
            labels: vec![(range, String::new())],
            notes: Vec::new(),
            undefined: None,
        }
    }

    /// The diagnostic is at `fallback` if the code at fault has no source.
    pub fn diagnostic(&self, code: &Code, fallback: &Span) -> Diagnostic {
        let mut places = self
            .labels
            .iter()
            .filter_map(|(range, label)| Some((code.locate(range)?, label)));
        let span = places
            .next()
            .map_or_else(|| fallback.clone(), |(span, _)| span);
        let mut diagnostic = Diagnostic::error(&span, code.demangle(&self.message));
        diagnostic.related = places
            .map(|(span, label)| (span, code.demangle(label)))
            .collect();
        diagnostic.notes = self.notes.iter().map(|note| code.demangle(note)).collect();
        diagnostic
    }
}
