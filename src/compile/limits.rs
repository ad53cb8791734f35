//! Refuses what would exhaust naga, the driver or the machine. `docs/limits.md` lists every limit.

use std::collections::HashMap;

use super::analysis::Problem;
use super::bind::{Bound, Stack};
use super::names;
use super::pages::MAX_BUFFER_BYTES;
use super::program::{Emitter, Iterations, Pass, Program, When};
use super::unit::{DeclarationId, Unit};
use crate::module::{Kind, Namespace};
use crate::scene::MAX_ITERATIONS;
use crate::source::Diagnostic;

pub const MAX_IMPORTS: usize = 256;
/// Drivers copy a function into each place that calls it, and naga does that with constants.
const MAX_EXPANDED_TOKENS: usize = 250_000;
const MAX_REFERENCE_DEPTH: usize = 256;
const MAX_VARIABLE_BYTES: u32 = 64 << 10;
const MAX_BYTES_OF_VARIABLES: u64 = 256 << 10;
const MAX_DISPATCHES: u64 = 100_000;
const MAX_GPU_BYTES: u64 = 4 << 30;

/// A declaration's size with all that it names copied in, and the longest chain of those.
#[derive(Clone, Copy, Default)]
struct Expansion {
    tokens: usize,
    depth: usize,
}

/// Returns the expanded size of `main`, in tokens.
pub fn check_expansion(unit: &Unit) -> Result<usize, Diagnostic> {
    let mut known = HashMap::new();
    unit.places().try_for_each(|place| expand(unit, place, 0, &mut known).map(drop))?;
    Ok(unit.root().find("main").map_or(0, |main| known[&(0, main)].tokens))
}

fn expand(
    unit: &Unit,
    place: DeclarationId,
    depth: usize,
    known: &mut HashMap<DeclarationId, Expansion>,
) -> Result<Expansion, Diagnostic> {
    if let Some(expansion) = known.get(&place) {
        return Ok(*expansion);
    }
    let declaration = unit.at(place);
    let refuse = |why: String| Err(Diagnostic::error(&unit.name_span(place), format!("`{}` {why}", declaration.name)));
    // This ends a cycle, which naga reports.
    known.insert(place, Expansion::default());
    let mut expansion = Expansion { tokens: declaration.tokens, depth };
    if depth <= MAX_REFERENCE_DEPTH {
        expansion.depth = 0;
        for target in declaration.references().filter_map(|(reference, _)| unit.target(place.0, reference)) {
            let named = expand(unit, target, depth + 1, known)?;
            let is_copied = declaration.kind != Kind::Function || unit.at(target).kind == Kind::Function;
            expansion.tokens = expansion.tokens.saturating_add(if is_copied { named.tokens } else { 0 });
            expansion.depth = expansion.depth.max(named.depth + 1);
        }
    }
    if expansion.depth > MAX_REFERENCE_DEPTH {
        return refuse(format!("is in a chain of declarations that is longer than the limit of {MAX_REFERENCE_DEPTH}"));
    }
    if expansion.tokens > MAX_EXPANDED_TOKENS {
        return refuse(format!(
            "is over the limit of {MAX_EXPANDED_TOKENS} tokens, with all that it uses written out in place"
        ));
    }
    known.insert(place, expansion);
    Ok(expansion)
}

/// A stack is one kernel, so it has the limit of one function.
pub fn check_stacks(bound: &Bound) -> Result<(), Diagnostic> {
    bound.stacks().try_for_each(|stack: &Stack| {
        let mut tokens = 0;
        let last = stack.enabled().find(|item| {
            tokens += item.calls().map(|call| call.linked.unit.expanded_tokens).sum::<usize>();
            tokens > MAX_EXPANDED_TOKENS
        });
        last.map_or(Ok(()), |item| {
            let message = format!("this takes `{}` over the limit of {MAX_EXPANDED_TOKENS} tokens", stack.path);
            Err(Diagnostic::error(&item.span, message).note("move some of its modules to a stage"))
        })
    })
}

/// Each invocation has its own copy of a variable, and a software driver keeps them on its stack.
pub fn check_variables(module: &naga::Module) -> Result<(), Problem> {
    // These stand for memory while a module is checked.
    let chain = names::attribute(Namespace::Chain, "");
    let globals = module.global_variables.iter().filter(|(_, global)| {
        global.space == naga::AddressSpace::Private
            && !global.name.as_ref().is_some_and(|name| name.starts_with(&chain))
    });
    let globals = globals.map(|(handle, global)| (global.ty, module.global_variables.get_span(handle)));
    let locals = module.functions.iter().flat_map(|(_, function)| {
        let variables = &function.local_variables;
        variables.iter().map(|(handle, variable)| (variable.ty, variables.get_span(handle)))
    });
    let size = |ty: naga::Handle<naga::Type>| module.types[ty].inner.size(module.to_ctx());
    let variables: Vec<_> = globals.chain(locals).collect();
    let constants = module.constants.iter().map(|(handle, constant)| (constant.ty, module.constants.get_span(handle)));
    let values = module.functions.iter().flat_map(|(_, function)| {
        let expressions = &function.expressions;
        expressions.iter().filter_map(|(handle, expression)| match expression {
            naga::Expression::ZeroValue(ty) | naga::Expression::Compose { ty, .. } => {
                Some((*ty, expressions.get_span(handle)))
            }
            _ => None,
        })
    });
    let mut sizes = variables.iter().copied().chain(constants).chain(values).map(|(ty, span)| (size(ty), span));
    if let Some((bytes, span)) = sizes.find(|(bytes, _)| *bytes > MAX_VARIABLE_BYTES) {
        let message = format!(
            "this takes {} KiB, and the limit for a variable is {} KiB",
            bytes.div_ceil(1024),
            MAX_VARIABLE_BYTES >> 10
        );
        return Err(Problem::at(span.to_range().unwrap_or_default(), message));
    }
    let sizes = variables.iter().map(|(ty, span)| (*span, u64::from(size(*ty))));
    over(sizes, 0, MAX_BYTES_OF_VARIABLES).map_or(Ok(()), |(span, total)| {
        let (total, most) = (total.div_ceil(1024), MAX_BYTES_OF_VARIABLES >> 10);
        let message = format!("the variables of one stack take {total} KiB, and the limit is {most} KiB");
        Err(Problem::at(span.to_range().unwrap_or_default(), message))
    })
}

pub fn check_program(program: &Program) -> Result<(), Diagnostic> {
    for emitter in &program.emitters {
        if let Some(renderer) =
            emitter.renderers.iter().find(|renderer| renderer.buffer_bytes(emitter)[2] > MAX_BUFFER_BYTES)
        {
            let message = format!(
                "for this `capacity`, this renderer needs a buffer over the limit of {} MiB",
                MAX_BUFFER_BYTES >> 20
            );
            return Err(Diagnostic::error(&renderer.span, message));
        }
    }
    let shared =
        [program.buffers.state, program.buffers.atomics, program.buffers.shared, program.colliders.asset_words];
    let bytes = program.emitters.iter().map(|emitter| (emitter.written_at.clone(), gpu_bytes(emitter)));
    if let Some((span, total)) = over(bytes, shared.map(u64::from).iter().sum::<u64>() * 4, MAX_GPU_BYTES) {
        let message =
            format!("the scene needs {} MiB of GPU memory, and the limit is {} MiB", total >> 20, MAX_GPU_BYTES >> 20);
        return Err(
            Diagnostic::error(&span, message).note("lower the `capacity` of this emitter, or of those before it")
        );
    }
    let dispatches = program.schedule.iter().filter_map(|pass| match pass.when {
        When::EmitterRuns(emitter) => Some((program.emitters[emitter].written_at.clone(), dispatches(program, pass))),
        _ => None,
    });
    over(dispatches, 0, MAX_DISPATCHES).map_or(Ok(()), |(span, total)| {
        let message = format!("a step needs {total} dispatches, and the limit is {MAX_DISPATCHES}");
        Err(Diagnostic::error(&span, message).note("each stage runs `iterations` times in each of the `substeps`"))
    })
}

/// If the amounts add up to more than the limit: where they pass it, and their sum.
fn over<T>(amounts: impl Iterator<Item = (T, u64)>, mut total: u64, limit: u64) -> Option<(T, u64)> {
    let mut offender = None;
    for (span, amount) in amounts {
        total += amount;
        offender = offender.or((total > limit).then_some(span));
    }
    Some((offender?, total))
}

fn gpu_bytes(emitter: &Emitter) -> u64 {
    let drawing = emitter.renderers.iter().flat_map(|renderer| renderer.buffer_bytes(emitter));
    emitter.layout.buffer_bytes().into_iter().chain(drawing).sum()
}

fn dispatches(program: &Program, pass: &Pass) -> u64 {
    let iterations = match pass.iterations {
        Iterations::Fixed(count) => count,
        Iterations::Value(index) => program.values[index].count().min(MAX_ITERATIONS),
    };
    u64::from(iterations) * pass.kernels.len() as u64
}
