//! Rewords naga's errors for module authors. The originals refer to naga's internal data
//! structures.

use std::error::Error;

use naga::common::wgsl::TypeContext;
use naga::valid::{CallError, ExpressionError, FunctionError, ValidationError};
use naga::{Expression, Handle, WithSpan};

use super::problem::Problem;
use crate::module::lex;

const MAX_NOTES: usize = 3;

/// Pairs of a lower-case fragment of a naga message and its replacement.
const REWORDINGS: [(&str, &str); 9] = [
    (
        "abstract types may only",
        "this number has the wrong type for its place; to mix whole numbers with fractions, convert one, as in `f32(n)`",
    ),
    (
        "unexpected runtime-expression",
        "this must be a constant, which inputs, attributes and variables are not",
    ),
    (
        "size exceeds limit",
        "a type in this code is far over the limit of 64 KiB for a variable",
    ),
    (
        "type flags",
        "a variable cannot have this type; an array needs a length, as in `array<f32, 4>`",
    ),
    (
        "capabilities::float64",
        "64-bit numbers are not available, since not every GPU has them",
    ),
    (
        "capabilities::shader_int64",
        "64-bit numbers are not available, since not every GPU has them",
    ),
    (
        "capabilities(subgroup",
        "subgroup functions are not available, since results would differ between GPUs",
    ),
    (
        "cannot access the type",
        "this index is out of range, or this type has no elements",
    ),
    (
        "cannot access with index",
        "an index must be a whole number from 0",
    ),
];

fn plainly(message: String) -> String {
    let lowered = message.to_lowercase();
    REWORDINGS
        .iter()
        .find(|(part, _)| lowered.contains(part))
        .map_or(message, |(_, plain)| (*plain).into())
}

pub fn parse_problem(error: &naga::front::wgsl::ParseError, code: &str) -> Problem {
    let mut message = error.message().to_owned();
    let mut labels: Vec<_> = error
        .labels()
        .filter_map(|(span, label)| Some((span.to_range()?, label.to_owned())))
        .collect();
    let quoted = |rest: &str| rest.trim_matches('`').to_owned();
    let undefined = message
        .strip_prefix("no definition in scope for identifier: ")
        .map(quoted);
    if let Some(name) = &undefined {
        message = format!("unknown name `{name}`");
    }
    message = plainly(message);
    if let Some((range, _)) = labels
        .first_mut()
        .filter(|_| message.starts_with("expected `;`"))
    {
        // Point at the end of the statement that lacks the `;`, not at the start of the next one.
        if let Some(last) = lex(&code[..range.start])
            .last()
            .filter(|last| code[last.end()..range.start].contains('\n'))
        {
            *range = last.range();
            message = "expected `;` after this".into();
        }
    }
    // Only the rendered form has the notes.
    let rendered = error.emit_to_string(code);
    let notes = rendered
        .lines()
        .filter_map(|line| line.trim().strip_prefix("= note: "));
    let is_useful = |note: &&str| {
        !["f16", "f64", "i64", "u64"]
            .iter()
            .any(|unavailable| note.contains(unavailable))
    };
    let notes = notes
        .filter(is_useful)
        .take(MAX_NOTES)
        .map(without_handles)
        .collect();
    Problem {
        message: without_handles(&message),
        labels,
        notes,
        undefined,
    }
}

pub fn validation_problem(error: &WithSpan<ValidationError>, module: &naga::Module) -> Problem {
    let mut ranges: Vec<_> = error
        .spans()
        .filter_map(|(span, _)| span.to_range())
        .collect();
    let mut message = None;
    if let ValidationError::Function { handle, source, .. } = error.as_inner() {
        message = function_error(source, module, &module.functions[*handle]);
        // The first span is the whole function.
        let whole_function = usize::from(ranges.len() > 1);
        ranges.rotate_left(whole_function);
    }
    let message = message.unwrap_or_else(|| {
        let innermost = std::iter::successors(Some(error.as_inner() as &dyn Error), |error| {
            (*error).source()
        })
        .last();
        let text = without_handles(&innermost.map(ToString::to_string).unwrap_or_default());
        plainly(
            text.chars()
                .take(1)
                .flat_map(char::to_lowercase)
                .chain(text.chars().skip(1))
                .collect(),
        )
    });
    let labels = ranges
        .into_iter()
        .take(1)
        .map(|range| (range, String::new()))
        .collect();
    Problem {
        message,
        labels,
        notes: Vec::new(),
        undefined: None,
    }
}

fn function_error(
    error: &FunctionError,
    module: &naga::Module,
    function: &naga::Function,
) -> Option<String> {
    let context = module.to_ctx();
    let resolve = |expression: Handle<Expression>| {
        let mut typifier = naga::front::Typifier::new();
        let scope = naga::proc::ResolveContext::with_locals(
            module,
            &function.local_variables,
            &function.arguments,
        );
        typifier
            .grow(expression, &function.expressions, &scope)
            .ok()
            .map(|()| typifier[expression].clone())
    };
    let type_of = |expression: &Handle<Expression>| {
        Some(context.type_resolution_to_string(&resolve(*expression)?))
    };
    Some(match error {
        FunctionError::InvalidStoreTypes { pointer, value } => {
            let target = resolve(*pointer)?
                .inner_with(&module.types)
                .pointer_base_type()?;
            format!(
                "expected `{}`, found `{}`",
                context.type_resolution_to_string(&target),
                type_of(value)?
            )
        }
        FunctionError::InvalidStorePointer(_) => "this cannot be assigned to".into(),
        FunctionError::InvalidIfType(condition) => {
            format!("a condition must be `bool`, not `{}`", type_of(condition)?)
        }
        FunctionError::InvalidReturnType {
            expression,
            expected_ty,
        } => {
            let expected = expected_ty.map_or("nothing".into(), |ty| {
                format!("`{}`", context.type_to_string(ty))
            });
            match expression {
                Some(value) => format!(
                    "this function returns {expected}, not `{}`",
                    type_of(value)?
                ),
                None => format!("this function must return {expected} on every path"),
            }
        }
        FunctionError::InvalidCall { function, error } => {
            let callee = module.functions[*function].name.as_ref()?;
            match error {
                CallError::ArgumentCount { required, seen } => {
                    format!("`{callee}` takes {required} argument(s), not {seen}")
                }
                CallError::ArgumentType {
                    index,
                    required,
                    seen_expression,
                } => {
                    let (required, seen) =
                        (context.type_to_string(*required), type_of(seen_expression)?);
                    format!(
                        "argument {} of `{callee}` must be `{required}`, not `{seen}`",
                        index + 1
                    )
                }
                _ => return None,
            }
        }
        FunctionError::Expression {
            source:
                ExpressionError::InvalidBinaryOperandTypes {
                    lhs_expr, rhs_expr, ..
                },
            ..
        } => {
            format!(
                "this operator does not work on `{}` and `{}`",
                type_of(lhs_expr)?,
                type_of(rhs_expr)?
            )
        }
        FunctionError::Expression {
            source: ExpressionError::InvalidUnaryOperandType(_, operand),
            ..
        } => {
            format!("this operator does not work on `{}`", type_of(operand)?)
        }
        _ => return None,
    })
}

/// Drops the ` [12]` by which naga refers to its own nodes.
fn without_handles(message: &str) -> String {
    let message = message
        .replace("{AbstractFloat}", "{float}")
        .replace("{AbstractInt}", "{integer}");
    let mut parts = message.split(" [");
    let first = parts.next().unwrap_or("").to_owned();
    parts.fold(first, |text, part| match part.split_once(']') {
        Some((number, rest)) if number.parse::<u32>().is_ok() => text + rest,
        _ => text + " [" + part,
    })
}
