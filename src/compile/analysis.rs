//! Runs naga over generated code, and remembers the results from one build to the next.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use super::code::Code;
use super::recover::Recovery;
use super::wording;
use crate::source::{Diagnostic, Span};

const MAX_ERRORS: usize = 50;

/// An error of naga's. Its ranges are in the generated code.
pub struct Problem {
    pub message: String,
    /// The first is where it happened.
    pub labels: Vec<(Range<usize>, String)>,
    pub notes: Vec<String>,
    /// The name that has no definition, if that is the problem.
    pub undefined: Option<String>,
}

impl Problem {
    /// `fallback` is blamed if the code came from nowhere that the user can see.
    pub fn diagnostic(&self, code: &Code, fallback: &Span) -> Diagnostic {
        let mut places = self.labels.iter().filter_map(|(range, label)| Some((code.locate(range)?, label)));
        let span = places.next().map_or_else(|| fallback.clone(), |(span, _)| span);
        let mut diagnostic = Diagnostic::error(&span, code.demangle(&self.message));
        diagnostic.related = places.map(|(span, label)| (span, code.demangle(label))).collect();
        diagnostic.notes = self.notes.iter().map(|note| code.demangle(note)).collect();
        diagnostic
    }
}

pub struct Analysis {
    /// What is left once the statements with problems are blanked out, if that is valid.
    pub module: Option<(naga::Module, ModuleInfo)>,
    pub problems: Vec<Problem>,
}

#[derive(Default)]
pub struct Cache {
    current: HashMap<String, Arc<Analysis>>,
    previous: HashMap<String, Arc<Analysis>>,
}

impl Cache {
    pub fn analyse(&mut self, code: &str) -> Arc<Analysis> {
        if let Some(known) = self.current.get(code) {
            return known.clone();
        }
        let analysis = self.previous.remove(code).unwrap_or_else(|| Arc::new(analyse(code)));
        self.current.insert(code.into(), analysis.clone());
        analysis
    }

    /// Ends a build: keeps only what it asked for.
    pub fn forget_unused(&mut self) {
        self.previous = std::mem::take(&mut self.current);
    }
}

/// naga stops at its first error, so this removes the statement at fault and asks again.
fn analyse(code: &str) -> Analysis {
    let mut recovery = Recovery::new(code);
    let mut problems = Vec::new();
    for _ in 0..MAX_ERRORS {
        let problem = match validate(&recovery.text) {
            Ok(module) => return Analysis { module: Some(module), problems },
            Err(problem) => problem,
        };
        let is_echo = problem.undefined.as_ref().is_some_and(|name| recovery.removed_names.contains(name));
        let recovered = problem.labels.first().is_some_and(|(range, _)| recovery.remove(range.start));
        problems.extend((!is_echo).then_some(problem));
        if !recovered {
            break;
        }
    }
    Analysis { module: None, problems }
}

fn validate(code: &str) -> Result<(naga::Module, ModuleInfo), Problem> {
    let module = naga::front::wgsl::parse_str(code).map_err(|error| wording::parse_problem(&error, code))?;
    let capabilities = Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32;
    match Validator::new(ValidationFlags::all(), capabilities).validate(&module) {
        Ok(info) => Ok((module, info)),
        Err(error) => Err(wording::validation_problem(&error, &module)),
    }
}
