//! Runs naga over generated code.

use std::sync::Arc;

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use super::naga_errors;
use super::problem::Problem;
use super::recover::Recovery;
use super::variable_limits::check_variables;
use crate::module::fingerprint;
use crate::source::Memo;

const MAX_ERRORS: usize = 50;

pub struct Analysis {
    /// The code without the statements that have problems, if that is valid.
    pub module: Option<(naga::Module, ModuleInfo)>,
    pub problems: Vec<Problem>,
    pub fingerprint: u64,
}

pub fn analyse(code: &str, memo: &Memo) -> Arc<Analysis> {
    memo.get(code, || find_all_problems(code))
}

/// naga stops at its first error, so this removes the faulty statement and runs naga again.
fn find_all_problems(code: &str) -> Analysis {
    let mut recovery = Recovery::new(code);
    let mut problems = Vec::new();
    for _ in 0..MAX_ERRORS {
        let crashed = |_| {
            Err(Problem {
                labels: Vec::new(),
                ..Problem::at(0..0, "naga, the WGSL compiler, failed on this code".into())
            })
        };
        let problem =
            match std::panic::catch_unwind(|| validate(&recovery.text)).unwrap_or_else(crashed) {
                Ok(module) => {
                    return Analysis {
                        module: Some(module),
                        problems,
                        fingerprint: fingerprint(code),
                    };
                }
                Err(problem) => problem,
            };
        let is_echo = problem
            .undefined
            .as_ref()
            .is_some_and(|name| recovery.removed_names.contains(name));
        let recovered = problem
            .labels
            .first()
            .is_some_and(|(range, _)| recovery.remove(range.start));
        problems.extend((!is_echo).then_some(problem));
        if !recovered {
            break;
        }
    }
    Analysis {
        module: None,
        problems,
        fingerprint: fingerprint(code),
    }
}

fn validate(code: &str) -> Result<(naga::Module, ModuleInfo), Problem> {
    let module = naga::front::wgsl::parse_str(code)
        .map_err(|error| naga_errors::parse_problem(&error, code))?;
    let capabilities = Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32;
    match Validator::new(ValidationFlags::all(), capabilities).validate(&module) {
        Ok(info) => check_variables(&module).map(|()| (module, info)),
        Err(error) => Err(naga_errors::validation_problem(&error, &module)),
    }
}
