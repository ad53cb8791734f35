//! Generates `Chain[i].name` as functions that access buffer memory directly.
//!
//! Private arrays would be simpler, but some drivers take minutes to compile one with a variable
//! index.

use std::collections::BTreeSet;

use super::KernelWriter;
use crate::compile::check::Role;
use crate::compile::wgsl::names;
use crate::module::{Namespace, Reference, Scalar};
use crate::program::{AttributeId, Lane, allocate};

impl KernelWriter<'_> {
    /// Defines a getter and a setter for each attribute that the modules name, and gives transients
    /// their defaults.
    pub(super) fn define_chain(&mut self) {
        let mentions = self.spec.calls().flat_map(|call| call.mentions.keys());
        let named = mentions.filter_map(|reference| match reference {
            Reference::Attribute(Namespace::Chain, name) => self.table.find(name),
            _ => None,
        });
        let wanted: BTreeSet<AttributeId> = named.chain(self.read.iter().copied()).collect();
        self.statement("chain_root = slot;");
        let mut defaults = Vec::new();
        for index in wanted {
            let attribute = self.attribute(index);
            let default = attribute.ty.literal(&attribute.default);
            let is_scratch =
                attribute.transient && self.written.contains(&index) && !self.is_unused(index);
            let cells = match () {
                () if is_scratch && !self.is_stored(index) => {
                    self.scratch_cells(attribute.ty.words())
                }
                () if is_scratch || !attribute.transient && !attribute.is_derived() => {
                    self.column_cells(index)
                }
                () => Vec::new(),
            };
            let value = match attribute.role {
                Some(Role::Alive) => "is_alive(slot)".into(),
                _ if cells.is_empty() => self.formula(index).unwrap_or_else(|| default.clone()),
                _ => attribute.ty.decode(|word| cells[word].clone()),
            };
            let leaves = attribute.ty.leaves("value");
            let mut stores: Vec<String> = cells
                .iter()
                .zip(&leaves)
                .map(|(cell, (leaf, scalar))| format!("{cell} = {};", scalar.encode(leaf)))
                .collect();
            stores.extend(
                (attribute.role == Some(Role::Alive)).then(|| "set_alive(slot, value);".into()),
            );
            let floats = leaves
                .iter()
                .filter(|(_, scalar)| *scalar == Scalar::F32 && !attribute.transient);
            stores.extend(
                floats.map(|(leaf, _)| format!("stored_non_finite |= is_non_finite({leaf});")),
            );

            let (getter, setter) = (
                names::attribute(Namespace::Chain, &attribute.name),
                names::chain_setter(&attribute.name),
            );
            let (ty, start) = (
                self.code.declare(&attribute.ty),
                "let link = min(index, LINKS - 1u);\n    let slot = chain_root + link;",
            );
            self.code.line(format!(
                "fn {getter}(index: u32) -> {ty} {{\n    {start}\n    return {value};\n}}"
            ));
            self.code.line(format!(
                "fn {setter}(index: u32, value: {ty}) {{\n    {start}\n    {}\n}}",
                stores.join("\n    ")
            ));
            defaults.extend(is_scratch.then(|| format!("    {setter}(link, {default});")));
        }
        if !defaults.is_empty() {
            self.statement("for (var link = 0u; link < LINKS; link++) {");
            self.body.extend(defaults);
            self.statement("}");
        }
    }

    fn column_cells(&mut self, index: AttributeId) -> Vec<String> {
        let lanes = self
            .layout()
            .map_or(&[][..], |layout| &layout.columns[index].lanes);
        let cell = |lane: &Lane| match lane.in_quads {
            true => format!(
                "quads[{} + slot][{}]",
                self.params.word(lane.start / 4),
                lane.start % 4
            ),
            false => format!("words[{} + slot]", self.params.word(lane.start)),
        };
        lanes.iter().map(cell).collect()
    }

    fn scratch_cells(&mut self, words: usize) -> Vec<String> {
        let first = allocate(&mut self.scratch_lanes, words as u32);
        (first..first + words as u32)
            .map(|lane| format!("shared_data[scratch_word({lane}u, link)]"))
            .collect()
    }
}
