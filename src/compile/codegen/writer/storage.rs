//! Loads and stores the attributes of a kernel's own namespace.

use std::collections::BTreeSet;

use super::KernelWriter;
use crate::compile::check::{Domain, Role};
use crate::module::{Namespace, Type};
use crate::program::{AttributeId, BufferKind, Bundle, Layout, Record};

const COMPONENTS: [&str; 4] = ["x", "y", "z", "w"];

impl<'a> KernelWriter<'a> {
    pub(super) fn layout(&self) -> Option<&'a Layout> {
        self.spec
            .emitter
            .filter(|_| self.has_particles())
            .map(|index| &*self.plan.emitters[index].layout)
    }

    fn record(&self, namespace: Namespace) -> &'a Record {
        let emitter = self
            .spec
            .emitter
            .filter(|_| namespace == Namespace::Emitter);
        emitter.map_or(&self.plan.system, |index| &self.plan.emitters[index].record)
    }

    pub(super) fn is_stored(&self, index: AttributeId) -> bool {
        match self.layout() {
            Some(layout) => !layout.columns[index].lanes.is_empty(),
            None if self.scope.grid().is_some() => !self.attribute(index).transient,
            None => self.record(self.spec.domain.own()).variables[index]
                .offset
                .is_some(),
        }
    }

    /// WGSL that gives a system or emitter attribute.
    pub(super) fn load_variable(&mut self, namespace: Namespace, index: AttributeId) -> String {
        let variable = &self.record(namespace).variables[index];
        let transient = self
            .scope
            .table(namespace)
            .is_some_and(|table| table.attributes[index].transient);
        match variable.offset.filter(|_| !transient) {
            Some(offset) => {
                let offset = self.offset(BufferKind::State, offset);
                variable
                    .ty
                    .decode(|word| format!("state[{offset} + {word}u]"))
            }
            None => variable.ty.literal(&variable.default),
        }
    }

    pub(super) fn store_state(&mut self, offset: u32, ty: &Type, value: &str) {
        let offset = self.offset(BufferKind::State, offset);
        self.store_state_at(&offset, ty, value);
    }

    pub(super) fn store_state_at(&mut self, offset: &str, ty: &Type, value: &str) {
        for (word, (leaf, scalar)) in ty.leaves(value).into_iter().enumerate() {
            self.statement(format!(
                "state[{offset} + {word}u] = {};",
                scalar.encode(&leaf)
            ));
        }
    }

    pub(super) fn load_own(&mut self) {
        let mut touched = &self.read | &self.written;
        let Some(layout) = self.layout() else {
            for index in touched {
                let (variable, value) = (
                    self.own(index),
                    self.load_variable(self.spec.domain.own(), index),
                );
                self.statement(format!("{variable} = {value};"));
            }
            return;
        };
        let mut statements = Vec::new();
        for bundle in &layout.bundles {
            // A write may be partial or conditional, so it needs the load too.
            if bundle
                .members
                .iter()
                .any(|index| touched.contains(index) && self.starts_from_its_column(*index))
            {
                statements.extend(self.load_bundle(bundle, layout));
                touched.retain(|index| !bundle.members.contains(index));
            }
        }
        for attribute_index in touched {
            let attribute = self.attribute(attribute_index);
            let value = match attribute.role {
                Some(Role::Alive) => "is_alive(slot)".into(),
                Some(role) if role.is_computed() => continue,
                _ => attribute.ty.literal(&attribute.default),
            };
            statements.push(format!("{} = {value};", self.own(attribute_index)));
        }
        self.body.extend(statements);
    }

    fn starts_from_its_column(&self, index: AttributeId) -> bool {
        let attribute = self.attribute(index);
        match attribute.role {
            Some(Role::Id) => true,
            Some(Role::PreviousPosition) if self.spec.ages => false,
            _ if attribute.lasts_a_substep && self.spec.ages => false,
            // Death checks and probes see the value from the last pass.
            _ if attribute.transient
                && self.spec.items.is_empty()
                && (self.spec.raises.is_some() || self.spec.computes) =>
            {
                self.spec.domain != Domain::Spawn
            }
            _ => {
                self.spec.domain != Domain::Spawn
                    && !attribute.transient
                    && !self.attribute(index).is_derived()
            }
        }
    }

    /// The elements of `quads` and of `words` that hold a bundle.
    fn elements(&mut self, bundle: &Bundle, layout: &Layout) -> [Vec<String>; 2] {
        [
            ("quads", bundle.first_quad, bundle.quads),
            ("words", bundle.first_word, bundle.words),
        ]
        .map(|(buffer, first, count)| {
            let start = |column: u32| self.params.word(column.wrapping_mul(layout.capacity));
            (first..first + count)
                .map(start)
                .map(|start| format!("{buffer}[{start} + slot]"))
                .collect()
        })
    }

    fn load_bundle(&mut self, bundle: &Bundle, layout: &Layout) -> Vec<String> {
        let [quads, words] = self.elements(bundle, layout);
        let name = |quad: usize| format!("quad{quad}_{}", self.attribute(bundle.members[0]).name);
        let mut statements: Vec<String> = quads
            .iter()
            .enumerate()
            .map(|(quad, element)| format!("let {} = {element};", name(quad)))
            .collect();
        let mut sources: Vec<String> = (0..quads.len() * 4)
            .map(|word| format!("{}.{}", name(word / 4), COMPONENTS[word % 4]))
            .chain(words)
            .collect();
        for index in &bundle.members {
            let ty = &self.attribute(*index).ty;
            let own: Vec<String> = sources.drain(..ty.words()).collect();
            statements.push(format!(
                "{} = {};",
                self.own(*index),
                ty.decode(|word| own[word].clone())
            ));
        }
        statements
    }

    pub(super) fn encoded(&mut self, index: AttributeId) -> Vec<String> {
        let leaves = self.attribute(index).ty.leaves(&self.own(index));
        leaves
            .into_iter()
            .map(|(leaf, scalar)| scalar.encode(&leaf))
            .collect()
    }

    pub(super) fn store_own(&mut self) {
        let Some(layout) = self.layout() else {
            for index in self.written.clone() {
                let (variable, value) = (
                    &self.record(self.spec.domain.own()).variables[index],
                    self.own(index),
                );
                variable
                    .offset
                    .inspect(|offset| self.store_state(*offset, &variable.ty, &value));
            }
            return;
        };
        let candidates = if self.spec.computes {
            &self.read
        } else {
            &self.written
        };
        let stored: BTreeSet<AttributeId> = candidates
            .iter()
            .copied()
            .filter(|index| self.attribute(*index).is_derived() == self.spec.computes)
            .collect();
        let mut statements = Vec::new();
        if self.spec.domain == Domain::Spawn {
            // Store by lane, so the code does not depend on how other stacks bundle their
            // attributes.
            for index in stored {
                for (lane, word) in layout.columns[index].lanes.iter().zip(self.encoded(index)) {
                    statements.push(format!(
                        "store_lane({}, slot, {word});",
                        self.params.word(lane.packed())
                    ));
                }
            }
        } else {
            for bundle in layout
                .bundles
                .iter()
                .filter(|bundle| bundle.members.iter().any(|index| stored.contains(index)))
            {
                let [quads, words] = self.elements(bundle, layout);
                let encoded: Vec<String> = bundle
                    .members
                    .iter()
                    .flat_map(|index| self.encoded(*index))
                    .collect();
                let (in_quads, in_words) = encoded.split_at(quads.len() * 4);
                statements.extend(
                    quads
                        .iter()
                        .zip(in_quads.chunks(4))
                        .map(|(element, quad)| format!("{element} = vec4u({});", quad.join(", "))),
                );
                statements.extend(
                    words
                        .iter()
                        .zip(in_words)
                        .map(|(element, word)| format!("{element} = {word};")),
                );
            }
        }
        if self
            .table
            .with_role(Role::Alive)
            .is_some_and(|index| self.written.contains(&index))
        {
            statements.push(format!("set_alive(slot, {});", self.own_role(Role::Alive)));
            statements.extend(
                self.spec
                    .handler
                    .map(|_| "record_deferred_kill(chain_of(slot));".into()),
            );
        }
        if self.spec.expires {
            statements.push(format!(
                "expire(slot, {}, {});",
                self.own_role(Role::Age),
                self.own_role(Role::Lifetime)
            ));
        }
        self.body.extend(statements);
    }
}
