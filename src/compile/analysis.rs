//! Runs naga over generated code, and remembers the results from one build to the next.

use std::ops::Range;
use std::sync::Arc;

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use super::code::Code;
use super::naga_errors;
use super::recover::Recovery;
use super::unit::Unit;
use crate::data::Stores;
use crate::module::{BUILTINS, Namespace, fingerprint, lex};
use crate::source::{Diagnostic, Span, Store, did_you_mean};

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
    pub fn at(range: Range<usize>, message: String) -> Self {
        Self { message, labels: vec![(range, String::new())], notes: Vec::new(), undefined: None }
    }

    /// `fallback` is blamed if the code came from nowhere that the user can see.
    pub fn diagnostic(&self, code: &Code, fallback: &Span) -> Diagnostic {
        let mut places = self.labels.iter().filter_map(|(range, label)| Some((code.locate(range)?, label)));
        let span = places.next().map_or_else(|| fallback.clone(), |(span, _)| span);
        let mut diagnostic = Diagnostic::error(&span, code.demangle(&self.message));
        diagnostic.related = places.map(|(span, label)| (span, code.demangle(label))).collect();
        diagnostic.notes = self.notes.iter().map(|note| code.demangle(note)).collect();
        diagnostic
    }

    /// A diagnostic with a suggestion, if it is about an unknown name. `qualify` gets the first try at one.
    pub fn explained(
        &self,
        code: &Code,
        unit: &Unit,
        fallback: &Span,
        qualify: impl Fn(&str) -> Option<String>,
    ) -> Diagnostic {
        let mut diagnostic = self.diagnostic(code, fallback);
        let Some(name) = &self.undefined else { return diagnostic };
        let file = unit.files.iter().find(|file| file.snippet.file == diagnostic.span.file);
        let tokens = file.map(|file| lex(&file.snippet.text)).unwrap_or_default();
        let declared = tokens.windows(2).filter_map(|pair| match (pair[0].text, pair[1].text) {
            ("let" | "var" | "const" | "fn" | "struct" | "alias" | ">", name) | (name, ":") => Some(name),
            _ => None,
        });
        let supplied = BUILTINS
            .into_iter()
            .chain(Namespace::ALL.map(Namespace::name))
            .chain(["given", "emit", "assert", "vec2f", "vec3f", "vec4f"]);
        let candidates = declared.chain(supplied).chain(naga::keywords::wgsl::BUILTIN_IDENTIFIERS.iter().copied());
        diagnostic.message += &match qualify(name) {
            Some(meant) => format!("; did you mean `{meant}`?"),
            None => did_you_mean(name, candidates),
        };
        diagnostic
    }
}

pub struct Analysis {
    /// What is left once the statements with problems are blanked out, if that is valid.
    pub module: Option<(naga::Module, ModuleInfo)>,
    pub problems: Vec<Problem>,
    pub fingerprint: u64,
}

#[derive(Default)]
pub struct Cache {
    pub stores: Stores,
    analyses: Store<Analysis>,
}

impl Cache {
    pub fn analyse(&mut self, code: &str) -> Arc<Analysis> {
        self.analyses.get_or_make(code, || analyse(code))
    }

    pub fn forget_unused(&mut self) {
        self.stores.forget_unused();
        self.analyses.forget_unused();
    }
}

/// naga stops at its first error, so this removes the statement at fault and asks again.
fn analyse(code: &str) -> Analysis {
    let mut recovery = Recovery::new(code);
    let mut problems = Vec::new();
    for _ in 0..MAX_ERRORS {
        let crashed = |_| {
            Err(Problem {
                labels: Vec::new(),
                ..Problem::at(0..0, "naga, the WGSL compiler, failed on this code".into())
            })
        };
        let problem = match std::panic::catch_unwind(|| validate(&recovery.text)).unwrap_or_else(crashed) {
            Ok(module) => return Analysis { module: Some(module), problems, fingerprint: fingerprint(code) },
            Err(problem) => problem,
        };
        let is_echo = problem.undefined.as_ref().is_some_and(|name| recovery.removed_names.contains(name));
        let recovered = problem.labels.first().is_some_and(|(range, _)| recovery.remove(range.start));
        problems.extend((!is_echo).then_some(problem));
        if !recovered {
            break;
        }
    }
    Analysis { module: None, problems, fingerprint: fingerprint(code) }
}

fn validate(code: &str) -> Result<(naga::Module, ModuleInfo), Problem> {
    let module = naga::front::wgsl::parse_str(code).map_err(|error| naga_errors::parse_problem(&error, code))?;
    let capabilities = Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32;
    match Validator::new(ValidationFlags::all(), capabilities).validate(&module) {
        Ok(info) => super::limits::check_variables(&module).map(|()| (module, info)),
        Err(error) => Err(naga_errors::validation_problem(&error, &module)),
    }
}
