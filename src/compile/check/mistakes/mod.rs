//! Warnings about emitters that are valid but cannot do what was meant. Each says how to mend it,
//! and is left out when in doubt.

mod capacity;
mod forces;
mod growth;
mod lifetime;
mod overwritten;
mod spaces;

use super::Checked;
use crate::source::Diagnostic;

/// The scene must have no errors.
pub fn find(checked: &Checked) -> Vec<Diagnostic> {
    let read_by_others = overwritten::read_by_others(checked);
    let mut all = Vec::from_iter(checked.system.iter().flat_map(overwritten::in_system_stack));
    for emitter in checked
        .emitters
        .iter()
        .filter(|emitter| emitter.written.enabled)
    {
        let warnings = forces::unsolved(
            emitter,
            &checked.diagnostics,
            &checked.scene.emitters[emitter.id].relocation,
        )
        .into_iter()
        .chain(overwritten::in_emitter(emitter, &read_by_others))
        .chain(lifetime::missing(emitter))
        .chain(growth::unsolved(emitter))
        .chain(spaces::mixed(emitter))
        .chain(capacity::too_small(checked, emitter));
        all.extend(
            warnings
                .map(|warning| warning.relocated(&checked.scene.emitters[emitter.id].relocation)),
        );
    }
    all
}
