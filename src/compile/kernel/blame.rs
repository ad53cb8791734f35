//! Finds faults. After each module, each attribute that it wrote keeps or takes the blame for not being finite.

use super::Writer;
use crate::compile::names;
use crate::compile::probe::Call;
use crate::compile::program::{FaultKind, Site, fault_record};
use crate::compile::scope::Group;
use crate::compile::types::Scalar;
use crate::module::Reference;

/// The blame for faults that nothing later can undo.
const RUNAWAY: &str = "runaway";

impl Writer<'_> {
    fn site(&mut self, kind: FaultKind, module: &str, attribute: Option<&str>) -> String {
        if self.sites.len() < fault_record::MAX_SITES {
            self.sites.push(Site {
                kind,
                module: module.into(),
                attribute: attribute.map(String::from),
                span: self.blamed_at.clone(),
            });
        }
        format!("{}u", self.sites.len() - 1)
    }

    pub(super) fn check(&mut self, kind: FaultKind, module: &str, about: Option<&str>, condition: &str) {
        let site = self.site(kind, module, about);
        self.blames.insert(RUNAWAY.into(), true);
        self.say(format!("{RUNAWAY} = min({RUNAWAY}, select(BLAMELESS, culprit({site}, 0u), {condition}));"));
    }

    /// Defines the function behind each `assert` of a unit, and checks them after its call.
    pub(super) fn check_assertions(&mut self, call: &Call, unit: usize, module: &str) {
        let outer = self.blamed_at.clone();
        for ((file, _), reference, span) in call.loaded.unit.references(&call.loaded.unit.live()) {
            let Reference::Assert(nth) = reference else { continue };
            let name = names::assert(unit, file, *nth);
            self.code.line(format!(
                "var<private> {name}_failed: bool;\nfn {name}(holds: bool) {{ {name}_failed |= !holds; }}"
            ));
            self.blamed_at = Some(span);
            self.check(FaultKind::Assertion, module, None, &format!("{name}_failed"));
        }
        self.blamed_at = outer;
    }

    pub(super) fn check_attribute(&mut self, index: usize, module: &str) {
        let attribute = self.attribute(index);
        let floats = attribute.ty.leaves(&self.own(index)).into_iter().filter(|(_, scalar)| *scalar == Scalar::F32);
        let tests: Vec<String> = floats.map(|(leaf, _)| format!("is_non_finite({leaf})")).collect();
        if tests.is_empty()
            || self.plan.edits.unchecked
            || self.is_unused(index)
            || attribute.transient && self.recipe.group == Group::Chain
        {
            return;
        }
        let site = self.site(FaultKind::NonFinite, module, Some(&attribute.name));
        let blame = format!("blame_{}", attribute.name);
        self.blames.insert(blame.clone(), !attribute.transient);
        let broken = any(&tests);
        if self.recipe.group == Group::Chain {
            self.say(format!("var found_{site} = BLAMELESS;"));
            self.say("for (var link = 0u; link < LINKS && stored_non_finite; link++) {");
            self.say(format!(
                "    found_{site} = min(found_{site}, select(BLAMELESS, culprit({site}, link), {broken}));"
            ));
            self.say("}");
            self.say(format!("{blame} = pass_blame({blame}, found_{site}, found_{site} != BLAMELESS);"));
        } else {
            self.say(format!("{blame} = pass_blame({blame}, culprit({site}, 0u), {broken});"));
        }
    }

    /// A transient that is not finite is no fault, but it may be where one began.
    pub(super) fn report_faults(&mut self) {
        let earliest = |only_faults: bool| {
            let blames = self.blames.iter().filter(|(_, is_fault)| **is_fault || !only_faults);
            blames.map(|(blame, _)| blame.clone()).reduce(|earlier, blame| format!("min({earlier}, {blame})"))
        };
        if let (Some(fault), Some(origin)) = (earliest(true), earliest(false)) {
            let report = match self.recipe.group {
                Group::System | Group::Emitter => format!("report_fault({origin}, 0u)"),
                Group::Cell(_) => format!("report_fault({origin}, slot)"),
                _ => format!("report_particle_fault({origin}, slot)"),
            };
            self.say(format!("if {fault} != BLAMELESS {{ {report}; }}"));
        }
    }
}

/// Joins tests as a balanced tree, since a large array has too many for one chain.
fn any(tests: &[String]) -> String {
    match tests {
        [test] => test.clone(),
        _ => format!("({} | {})", any(&tests[..tests.len() / 2]), any(&tests[tests.len() / 2..])),
    }
}
