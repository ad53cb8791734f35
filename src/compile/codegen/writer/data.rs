//! Generates reads of data from files.

use super::KernelWriter;
use crate::compile::check::Call;
use crate::compile::wgsl::names;
use crate::module::Reference;

impl KernelWriter<'_> {
    /// Defines the functions for a unit's data queries. They call the functions in `shaders/data/`.
    pub(super) fn data(&mut self, call: &Call, unit: usize) {
        for (reference, span) in &call.mentions {
            let Reference::Data { source, query } = reference else {
                continue;
            };
            let (Ok(Some(accessor)), Some(bound)) = (
                call.data_accessor(source, query, span),
                call.data.get(source),
            ) else {
                continue;
            };
            let starts = [&bound.data].into_iter().chain(&accessor.skin);
            let start =
                Vec::from_iter(starts.map(|data| self.params.word(self.plan.data_start(data))))
                    .join(", ");
            let argument = accessor
                .parameter
                .map(|(name, _)| format!(", {name}"))
                .unwrap_or_default();
            let mut places: Vec<String> = accessor
                .places
                .iter()
                .map(|place| format!(", {}", self.params.word(*place)))
                .collect();
            places.resize(places.len().max(1), String::new());
            let parts: Vec<String> = places
                .iter()
                .map(|place| format!("{}({start}{place}{argument})", accessor.function))
                .collect();
            let value = if let [whole] = &parts[..] {
                whole.clone()
            } else {
                format!("{}({})", accessor.result, parts.join(", "))
            };
            let name = names::data(unit, source, query);
            self.code.line(format!(
                "fn {name}({}) -> {} {{ return {value}; }}",
                accessor.signature(),
                accessor.result
            ));
        }
    }
}
