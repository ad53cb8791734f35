//! Generates the fault checks. When a module leaves an attribute NaN or infinite, the fault
//! inherits its origin from a non-finite attribute that the module read. If there is none, the
//! origin is the module itself.

use std::collections::BTreeSet;

use super::KernelWriter;
use crate::compile::check::{Call, Domain};
use crate::compile::codegen::spec::Entry;
use crate::compile::wgsl::names;
use crate::module::Feature;
use crate::module::{Reference, Scalar};
use crate::program::{AttributeId, FaultKind, Site};

/// The variable that holds the origin of faults that no later module can undo.
const FATAL: &str = "fatal_fault";

impl KernelWriter<'_> {
    pub(super) fn has_loops(&self, call: &Call) -> bool {
        let loops = |call: &Call| call.mentions.contains_key(&Reference::LoopGuard);
        loops(call) || call.needs(Feature::Colliders) && self.plan.colliders.functions().any(loops)
    }

    /// WGSL for the id of the particle or cell, if the modules have loops that could run away.
    fn runaway_id(&self) -> Option<&'static str> {
        let id = match self.spec.domain {
            Domain::Cell(_) => "slot",
            domain if domain.has_particles() => "words[slot]",
            _ => return None,
        };
        (!self.spec.items.is_empty() && self.spec.calls().any(|call| self.has_loops(call)))
            .then_some(id)
    }

    /// Ends the kernel at once if the step has faulted. The entry points of the system and the
    /// emitters do so themselves.
    pub(super) fn skip_after_faults(&mut self) {
        let is_main_stack =
            self.spec.entry == Entry::Spawn || self.spec.ages && self.spec.header.substeps == 1;
        if let Some(id) = self.runaway_id() {
            self.statement(format!(
                "if has_earlier_fault() || follows_runaway({id}) {{ return; }}"
            ));
        } else if matches!(self.spec.entry, Entry::TakeEvents | Entry::StartAtEvents)
            // A main stack without loops is brief, and most sensitive to the cost of the test.
            || !is_main_stack && !self.spec.items.is_empty() && !matches!(self.spec.domain, Domain::System | Domain::Emitter)
        {
            self.statement("if has_earlier_fault() { return; }");
        }
    }

    fn site(&mut self, kind: FaultKind, module: &str, attribute: Option<&str>) -> String {
        let (module, attribute) = (module.into(), attribute.map(String::from));
        self.sites.push(Site {
            kind,
            module,
            attribute,
            span: self.fault_span.clone(),
        });
        format!("{}u", self.sites.len() - 1)
    }

    pub(super) fn check(
        &mut self,
        kind: FaultKind,
        module: &str,
        about: Option<&str>,
        condition: &str,
    ) {
        let site = self.site(kind, module, about);
        self.fault_origins.insert(FATAL.into(), true);
        self.statement(format!(
            "{FATAL} = min({FATAL}, select(NO_FAULT, fault_site({site}, 0u), {condition}));"
        ));
    }

    /// Defines the function behind each `assert` of a unit, and checks them after its call.
    pub(super) fn check_assertions(&mut self, call: &Call, unit: usize, module: &str) {
        let outer = self.fault_span.clone();
        for ((file, _), reference, span) in call.linked.unit.references(&call.linked.unit.live()) {
            let Reference::Assert(nth) = reference else {
                continue;
            };
            let name = names::assert(unit, file, *nth);
            self.code.line(format!(
                "var<private> {name}_failed: bool;\nfn {name}(holds: bool) {{ {name}_failed |= !holds; }}"
            ));
            self.fault_span = Some(span);
            self.check(
                FaultKind::Assertion,
                module,
                None,
                &format!("{name}_failed"),
            );
        }
        self.fault_span = outer;
    }

    /// Notes the earliest origin among the attributes that a module is about to read, and returns
    /// WGSL that gives it.
    pub(super) fn inherited_origin(
        &mut self,
        read: &BTreeSet<AttributeId>,
        unit: usize,
    ) -> Option<String> {
        let fault_origins = read
            .iter()
            .map(|index| format!("origin_{}", self.attribute(*index).name));
        let earliest =
            earliest(fault_origins.filter(|origin| self.fault_origins.contains_key(origin)))?;
        self.statement(format!("let inherited_{unit} = {earliest};"));
        Some(format!("inherited_{unit}"))
    }

    /// WGSL that tests whether an attribute is non-finite. `None` if that is impossible or not
    /// checked.
    pub(super) fn non_finite(&mut self, index: AttributeId) -> Option<String> {
        let floats = self
            .attribute(index)
            .ty
            .leaves(&self.own(index))
            .into_iter()
            .filter(|(_, scalar)| *scalar == Scalar::F32);
        let tests: Vec<String> = floats
            .map(|(leaf, _)| format!("is_non_finite({leaf})"))
            .collect();
        (!tests.is_empty() && !self.plan.checked.options.unchecked).then(|| any(&tests))
    }

    /// An event stores its payload, so even a non-finite transient is a fault there.
    pub(super) fn check_sent(&mut self, index: AttributeId, module: &str, inherited: Option<&str>) {
        let name = &self.attribute(index).name;
        if self.declared.contains(&sent_flag(name)) {
            let suspect = format!(
                "fault_site({}, 0u)",
                self.site(FaultKind::NonFinite, module, Some(name))
            );
            let suspect = earliest(inherited.map(String::from).into_iter().chain([suspect]))
                .unwrap_or_default();
            self.fault_origins.insert(FATAL.into(), true);
            self.statement(format!(
                "{FATAL} = min({FATAL}, select(NO_FAULT, {suspect}, {}));",
                sent_flag(name)
            ));
        }
    }

    pub(super) fn check_attribute(
        &mut self,
        index: AttributeId,
        module: &str,
        inherited: Option<&str>,
    ) {
        let attribute = self.attribute(index);
        let Some(broken) = self.non_finite(index) else {
            return;
        };
        if self.is_unused(index) || attribute.transient && self.spec.domain == Domain::Chain {
            return;
        }
        let site = self.site(FaultKind::NonFinite, module, Some(&attribute.name));
        let origin = format!("origin_{}", attribute.name);
        self.fault_origins
            .insert(origin.clone(), !attribute.transient);
        let suspect = |own: String| {
            inherited.map_or(own.clone(), |inherited| format!("min({inherited}, {own})"))
        };
        if self.spec.domain == Domain::Chain {
            self.statement(format!("var found_{site} = NO_FAULT;"));
            self.statement("for (var link = 0u; link < LINKS && stored_non_finite; link++) {");
            self.statement(format!(
                "    found_{site} = min(found_{site}, select(NO_FAULT, fault_site({site}, link), {broken}));"
            ));
            self.statement("}");
            let suspect = suspect(format!("found_{site}"));
            self.statement(format!(
                "{origin} = propagate_fault({origin}, {suspect}, found_{site} != NO_FAULT);"
            ));
        } else {
            self.statement(format!(
                "{origin} = propagate_fault({origin}, {}, {broken});",
                suspect(format!("fault_site({site}, 0u)"))
            ));
        }
    }

    /// A non-finite transient is not a fault by itself.
    pub(super) fn report_faults(&mut self) {
        let faults = self
            .fault_origins
            .iter()
            .filter(|(_, is_fault)| **is_fault)
            .map(|(origin, _)| origin.clone());
        if let Some(fault) = earliest(faults).filter(|_| !self.spec.ignores_faults) {
            let report = match self.spec.domain {
                Domain::System | Domain::Emitter => format!("report_single_fault({fault})"),
                Domain::Cell(_) => format!("report_fault({fault}, slot)"),
                _ => format!("report_particle_fault({fault}, slot)"),
            };
            self.statement(format!("if {fault} != NO_FAULT {{ {report}; }}"));
        }
        if let Some(id) = self.runaway_id() {
            self.statement(format!("if report_if_runaway({id}) {{ return; }}"));
        }
    }
}

/// Joins tests as a balanced tree, because a flat chain would nest too deeply for a large array.
fn any(tests: &[String]) -> String {
    match tests {
        [test] => test.clone(),
        _ => format!(
            "({} | {})",
            any(&tests[..tests.len() / 2]),
            any(&tests[tests.len() / 2..])
        ),
    }
}

fn earliest(fault_origins: impl Iterator<Item = String>) -> Option<String> {
    fault_origins.reduce(|earlier, origin| format!("min({earlier}, {origin})"))
}

/// The variable that records whether the attribute was non-finite when an event sent it.
pub(super) fn sent_flag(attribute: &str) -> String {
    format!("sent_non_finite_{attribute}")
}
