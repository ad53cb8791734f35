//! Limits the size of a module once every call and constant is inlined, as naga and drivers do.

use std::collections::HashMap;

use super::unit::{DeclarationId, Unit};
use crate::module::Kind;
use crate::source::Diagnostic;

pub const MAX_EXPANDED_TOKENS: usize = 250_000;

const MAX_REFERENCE_DEPTH: usize = 256;

/// A declaration's size with everything it uses inlined, and the depth of that inlining.
#[derive(Clone, Copy, Default)]
struct Expansion {
    tokens: usize,
    depth: usize,
}

/// Returns the expanded size of `main`, in tokens.
pub fn check_expansion(unit: &Unit) -> Result<usize, Diagnostic> {
    let mut known = HashMap::new();
    unit.places()
        .try_for_each(|place| expand(unit, place, 0, &mut known).map(drop))?;
    Ok(unit
        .root()
        .find("main")
        .map_or(0, |main| known[&(0, main)].tokens))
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
    let refuse = |why: String| {
        Err(Diagnostic::error(
            &unit.name_span(place),
            format!("`{}` {why}", declaration.name),
        ))
    };
    // The placeholder stops the recursion on a cycle. naga reports the cycle.
    known.insert(place, Expansion::default());
    let mut expansion = Expansion {
        tokens: declaration.tokens,
        depth,
    };
    if depth <= MAX_REFERENCE_DEPTH {
        expansion.depth = 0;
        for target in declaration
            .references()
            .filter_map(|(reference, _)| unit.target(place.0, reference))
        {
            let named = expand(unit, target, depth + 1, known)?;
            let is_copied =
                declaration.kind != Kind::Function || unit.at(target).kind == Kind::Function;
            expansion.tokens =
                expansion
                    .tokens
                    .saturating_add(if is_copied { named.tokens } else { 0 });
            expansion.depth = expansion.depth.max(named.depth + 1);
        }
    }
    if expansion.depth > MAX_REFERENCE_DEPTH {
        return refuse(format!(
            "is in a chain of declarations that is longer than the limit of {MAX_REFERENCE_DEPTH}"
        ));
    }
    if expansion.tokens > MAX_EXPANDED_TOKENS {
        return refuse(format!(
            "is over the limit of {MAX_EXPANDED_TOKENS} tokens, with all that it uses written out in place"
        ));
    }
    known.insert(place, expansion);
    Ok(expansion)
}
