//! Records what each module does to the selected particle.
//!
//! The first word of the trace is its length. A record is its site, substep and iteration, and then
//! the values before and after.

use std::collections::BTreeSet;

use super::KernelWriter;
use crate::compile::check::Domain;
use crate::program::{AttributeId, TRACE_WORDS, TraceSite};
use crate::source::Span;

impl KernelWriter<'_> {
    pub(super) fn is_traced(&self) -> bool {
        let name = self
            .spec
            .emitter
            .map(|emitter| &self.plan.checked.symbols.emitters[emitter].name);
        self.has_particles() && name == self.plan.checked.options.traced.as_ref()
    }

    pub(super) fn trace_before(
        &mut self,
        module: &str,
        code_at: Span,
        written: &BTreeSet<AttributeId>,
    ) {
        if self.is_traced() {
            let attributes = written
                .iter()
                .map(|index| self.attribute(*index))
                .map(|found| (found.name.clone(), found.ty.clone()));
            let site = TraceSite {
                stage: String::new(),
                module: module.into(),
                code_at,
                attributes: attributes.collect(),
            };
            let heading = [
                self.params.word(self.traced.len() as u32),
                "substep".into(),
                "iteration".into(),
            ];
            self.traced.push(site);
            self.append_to_trace(heading.into(), written);
        }
    }

    pub(super) fn trace_after(&mut self, written: &BTreeSet<AttributeId>) {
        if self.is_traced() {
            self.append_to_trace(Vec::new(), written);
        }
    }

    fn append_to_trace(&mut self, mut words: Vec<String>, attributes: &BTreeSet<AttributeId>) {
        for index in attributes {
            words.extend(self.encoded(*index));
        }
        let (start, count) = (
            self.params.word(self.plan.debugging.trace.unwrap_or(0)),
            words.len(),
        );
        let links = if self.spec.domain == Domain::Chain {
            "LINKS"
        } else {
            "1u"
        };
        self.statement(format!("if frame.selected_id - words[slot] < {links} && frame.selected_instance == instance_number() {{"));
        self.statement(format!("    let link = frame.selected_id - words[slot];\n        let used = shared_data[{start}];\n        shared_data[{start}] = used + {count}u;"));
        self.statement(format!("    if used + {count}u < {TRACE_WORDS}u {{"));
        words.iter().enumerate().for_each(|(at, word)| {
            self.statement(format!(
                "        shared_data[{start} + used + {}u] = {word};",
                at + 1
            ))
        });
        self.statement("    }\n    }");
    }
}
