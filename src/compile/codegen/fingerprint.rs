//! Hashes the user's code, so that a reload can tell what has changed.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::compile::check::{InputValue, Item};
use crate::compile::wgsl::Code;

/// A hash of the user's code for some items. The kernel's hash is not suitable, because it also
/// changes with the layout.
pub fn fingerprint<'a>(items: impl Iterator<Item = &'a Item>, with_literals: bool) -> u64 {
    let mut hasher = DefaultHasher::new();
    for item in items {
        for call in item.calls() {
            let mut code = Code::default();
            call.linked.unit.emit(
                &call.linked.unit.live(),
                &call.instance(0, Default::default(), "", false),
                &mut code,
            );
            crate::module::fingerprint(&code.text).hash(&mut hasher);
            call.data
                .values()
                .for_each(|bound| bound.data.key.hash(&mut hasher));
        }
        for input in &item.inputs {
            match &input.value {
                InputValue::Literal(words) => words
                    .iter()
                    .filter(|_| with_literals)
                    .for_each(|word| word.hash(&mut hasher)),
                InputValue::Random { ends, .. } => {
                    (&input.name, with_literals.then_some(ends)).hash(&mut hasher)
                }
                InputValue::Expression(_) => input.name.hash(&mut hasher),
                InputValue::Curve { curve, .. } => (&input.name, curve.words()).hash(&mut hasher),
            }
        }
    }
    hasher.finish()
}
