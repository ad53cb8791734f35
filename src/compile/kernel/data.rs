//! Reads of data from files.

use super::Writer;
use crate::compile::names;
use crate::compile::probe::Call;
use crate::module::Reference;

impl Writer<'_> {
    /// Defines what a unit asks of its data, as calls of the functions in `shaders/data/`.
    pub(super) fn data(&mut self, call: &Call, unit: usize) {
        for reference in call.mentions.keys() {
            let Reference::Data { input, member } = reference else { continue };
            let placed =
                self.plan.data.iter().find(|(known, _)| call.data.get(input).is_some_and(|data| data.key == known.key));
            let start = self.params.word(placed.map_or(0, |(_, start)| *start));
            let arguments: String = member.parameters.iter().map(|(name, _)| format!(", {name}")).collect();
            self.code.line(format!(
                "fn {}({}) -> {} {{ return {}_{}({start}{arguments}); }}",
                names::member(unit, "data", input, member.name),
                member.signature(),
                member.result,
                member.kind.name().to_lowercase(),
                member.name
            ));
        }
    }
}
