//! A standard module that compares its own local particles with another emitter's in the world.

use crate::compile::check::emitter::CheckedEmitter;
use crate::module::{Feature, Query};
use crate::source::Diagnostic;

pub fn mixed(emitter: &CheckedEmitter) -> impl Iterator<Item = Diagnostic> {
    let items = emitter.stacks.iter().flat_map(|stack| stack.enabled());
    let mixing = items.filter(|item| {
        let mut of_others = item
            .call
            .queries()
            .filter(|(_, source, _)| *source != emitter.id);
        let reads_places = of_others.any(|(_, _, query)| !matches!(query, Query::Count));
        let converts = item.call.needs(Feature::Space) && !item.call.needs(Feature::Colliders);
        emitter.written.is_local && item.standard_name().is_some() && reads_places && !converts
    });
    mixing.map(|item| {
        let message = format!("`{}` reads another emitter in the world, but its own particles are local; give this emitter `space = \"world\"`", item.name);
        Diagnostic::warning(&item.span, message)
    })
}
