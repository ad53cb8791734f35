//! Refuses variables that are too large for a driver.

use super::names;
use super::problem::Problem;
use crate::module::Namespace;

const MAX_VARIABLE_BYTES: u32 = 64 << 10;

const MAX_BYTES_OF_VARIABLES: u64 = 256 << 10;

/// Each invocation has its own copy of a variable, and a software driver keeps them on its stack.
pub fn check_variables(module: &naga::Module) -> Result<(), Problem> {
    // `Chain`'s arrays exist only while a module is checked. A kernel reads memory instead.
    let chain = names::attribute(Namespace::Chain, "");
    let globals = module.global_variables.iter().filter(|(_, global)| {
        global.space == naga::AddressSpace::Private
            && !global
                .name
                .as_ref()
                .is_some_and(|name| name.starts_with(&chain))
    });
    let globals =
        globals.map(|(handle, global)| (global.ty, module.global_variables.get_span(handle)));
    let locals = module.functions.iter().flat_map(|(_, function)| {
        let variables = &function.local_variables;
        variables
            .iter()
            .map(|(handle, variable)| (variable.ty, variables.get_span(handle)))
    });
    let size = |ty: naga::Handle<naga::Type>| module.types[ty].inner.size(module.to_ctx());
    let variables: Vec<_> = globals.chain(locals).collect();
    let constants = module
        .constants
        .iter()
        .map(|(handle, constant)| (constant.ty, module.constants.get_span(handle)));
    let values = module.functions.iter().flat_map(|(_, function)| {
        let expressions = &function.expressions;
        expressions
            .iter()
            .filter_map(|(handle, expression)| match expression {
                naga::Expression::ZeroValue(ty) | naga::Expression::Compose { ty, .. } => {
                    Some((*ty, expressions.get_span(handle)))
                }
                _ => None,
            })
    });
    let mut sizes = variables
        .iter()
        .copied()
        .chain(constants)
        .chain(values)
        .map(|(ty, span)| (size(ty), span));
    if let Some((bytes, span)) = sizes.find(|(bytes, _)| *bytes > MAX_VARIABLE_BYTES) {
        let message = format!(
            "this takes {} KiB, and the limit for a variable is {} KiB",
            bytes.div_ceil(1024),
            MAX_VARIABLE_BYTES >> 10
        );
        return Err(Problem::at(span.to_range().unwrap_or_default(), message));
    }
    let sizes = variables
        .iter()
        .map(|(ty, span)| (*span, u64::from(size(*ty))));
    first_over(sizes, 0, MAX_BYTES_OF_VARIABLES).map_or(Ok(()), |(span, total)| {
        let (total, most) = (total.div_ceil(1024), MAX_BYTES_OF_VARIABLES >> 10);
        let message =
            format!("the variables of one stack take {total} KiB, and the limit is {most} KiB");
        Err(Problem::at(span.to_range().unwrap_or_default(), message))
    })
}

/// If the amounts add up to more than the limit, returns the item that exceeds it and the total.
pub fn first_over<T>(
    amounts: impl Iterator<Item = (T, u64)>,
    mut total: u64,
    limit: u64,
) -> Option<(T, u64)> {
    let mut offender = None;
    for (span, amount) in amounts {
        total += amount;
        offender = offender.or((total > limit).then_some(span));
    }
    Some((offender?, total))
}
