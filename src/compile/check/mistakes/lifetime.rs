//! Curves and modules that follow the life of a particle that never dies of age.

use crate::compile::check::{BoundInput, Call, CheckedEmitter, InputValue, Role};
use crate::module::Namespace;
use crate::source::Diagnostic;

const REMEDY: &str = "give `initialize` a `lifetime`";

/// Whether particles keep a `lifetime` that no module changes, and that is endless.
fn is_endless(emitter: &CheckedEmitter) -> bool {
    let table = &emitter.symbols.particle;
    let Some(lifetime) = table
        .with_role(Role::Lifetime)
        .map(|id| &table.attributes[id])
    else {
        return false;
    };
    let mut items = emitter.stacks.iter().flat_map(|stack| stack.enabled());
    let is_built_in = table
        .get("normalized_age")
        .is_some_and(|age| age.role.is_some());
    is_built_in
        && lifetime.default == [f32::MAX.to_bits()]
        && !items.any(|item| item.writes(&lifetime.name))
}

fn follows_life(call: &Call) -> bool {
    let is_own =
        |namespace: &Namespace| matches!(namespace, Namespace::Particle | Namespace::Chain);
    call.reads
        .iter()
        .any(|(namespace, name)| is_own(namespace) && name == "normalized_age")
}

fn of_input(input: &BoundInput) -> Option<Diagnostic> {
    let span = input
        .written_at
        .as_ref()
        .filter(|_| input.call().is_some_and(follows_life))?;
    let (what, other_remedy) = match input.value {
        InputValue::Curve { .. } => (
            "is a curve over the particle's life",
            ", or the curve `at = \"Particle.age\"`",
        ),
        _ => ("follows the particle's life", ""),
    };
    let message = format!(
        "`{}` {what}, but nothing sets a `lifetime`, so it never changes; {REMEDY}{other_remedy}",
        input.name
    );
    Some(Diagnostic::warning(span, message))
}

pub fn missing(emitter: &CheckedEmitter) -> Vec<Diagnostic> {
    if !is_endless(emitter) {
        return Vec::new();
    }
    let materials = emitter.renderers.iter().map(|renderer| &renderer.material);
    let items = emitter
        .stacks
        .iter()
        .chain(materials)
        .flat_map(|stack| stack.enabled());
    let of_items = items.filter_map(|item| {
        let has_given_curve = || item.inputs.iter().any(|input| matches!(input.value, InputValue::Curve { .. }));
        item.inputs.iter().find_map(of_input).or_else(|| {
            // A module such as `size_over_life` lets a curve with an `at` replace its own fade.
            (follows_life(&item.call) && !has_given_curve()).then(|| {
                let message = format!("`{}` follows the particle's life, but nothing sets a `lifetime`, so it never changes; {REMEDY}", item.name);
                Diagnostic::warning(&item.span, message)
            })
        })
    });
    let properties = emitter
        .renderers
        .iter()
        .flat_map(|renderer| &renderer.properties);
    of_items.chain(properties.filter_map(of_input)).collect()
}
