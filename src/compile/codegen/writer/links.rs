//! Generates what joins the particles of a chain: `Parent`, `Child` and a tree's `parent_index`.

use super::KernelWriter;
use crate::compile::check::{Domain, Role};
use crate::compile::plan::Published;
use crate::module::Namespace;
use crate::program::{AttributeId, FaultKind};

impl KernelWriter<'_> {
    /// WGSL that gives an attribute of `Parent` or `Child`.
    pub(super) fn neighbour(&mut self, namespace: Namespace, name: &str) -> String {
        let slot = self.neighbour_slot(namespace);
        let exists = format!("{slot} != slot");
        match (
            self.spec.emitter,
            self.table.find(name).filter(|_| name != "exists"),
        ) {
            (Some(emitter), Some(attribute)) => self.published(
                emitter,
                (attribute, Published::Attribute),
                &self.index_of_slot(&slot),
                &exists,
            ),
            _ => exists,
        }
    }

    /// Declares the neighbour's slot if needed, and returns its name. Without a neighbour, it is the
    /// particle's own slot.
    fn neighbour_slot(&mut self, namespace: Namespace) -> String {
        let is_parent = namespace == Namespace::Parent;
        let name = if is_parent {
            "parent_slot"
        } else {
            "child_slot"
        };
        if !self.declared.insert(name.into()) {
            return name.into();
        }
        let mut found = match (self.column_of(Role::ParentIndex), is_parent) {
            (None, true) => "parent_of(slot)".to_owned(),
            (None, false) => "child_of(slot)".to_owned(),
            (Some(parents), true) => format!("parent_in_tree({parents}, slot)"),
            (Some(parents), false) => {
                let cache = self.column_of(Role::FirstChild).unwrap_or_default();
                format!("child_in_tree({parents}, {cache}, slot)")
            }
        };
        let breakable = self
            .spec
            .emitter
            .filter(|emitter| self.scope.symbols.emitters[*emitter].can_break);
        if let Some((emitter, broken)) = breakable.zip(self.table.with_role(Role::LinkBroken)) {
            self.statement(format!("let unbroken_{name} = {found};"));
            let link = if is_parent {
                "slot"
            } else {
                "unbroken_child_slot"
            };
            let is_broken = self.published(
                emitter,
                (broken, Published::Attribute),
                &self.index_of_slot(link),
                "true",
            );
            found = format!("select(unbroken_{name}, slot, {is_broken})");
        }
        self.statement(format!("let {name} = {found};"));
        name.into()
    }

    /// WGSL that gives where a stored attribute of one word starts in `words`.
    fn column_of(&mut self, role: Role) -> Option<String> {
        let lane = self.layout()?.columns[self.table.with_role(role)?]
            .lanes
            .first()?;
        Some(self.params.word(lane.start))
    }

    /// A tree's `parent_index`, in a kernel that spawns it.
    pub(super) fn newborn_parent(&self) -> Option<AttributeId> {
        self.table
            .with_role(Role::ParentIndex)
            .filter(|_| self.spec.domain == Domain::Spawn)
    }

    pub(super) fn start_parent(&mut self) {
        if let Some(parent) = self.newborn_parent() {
            let variable = self.own(parent);
            self.statement(format!("{variable} = previous_link(slot);"));
        }
    }

    /// Blames the last module that wrote `parent_index`. The value is also corrected, so that no
    /// later kernel can meet a cycle.
    pub(super) fn check_parent(&mut self) {
        let Some(parent) = self.newborn_parent() else {
            return;
        };
        let (variable, name) = (self.own(parent), &self.attribute(parent).name);
        if let Some(item) = self.spec.items.iter().rfind(|item| item.writes(name)) {
            self.fault_span = Some(item.call.code_at());
            // The root has no parent, so any value will do there.
            let is_wrong = format!("slot % LINKS > 0u && {variable} > previous_link(slot)");
            self.check(FaultKind::ParentIndex, &item.name, Some(name), &is_wrong);
            self.fault_span = None;
            self.statement(format!(
                "{variable} = min({variable}, previous_link(slot));"
            ));
        }
    }
}
