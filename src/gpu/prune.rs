//! Removes branches on constants, and the functions that only they call. A driver would inline all of
//! those before it drops them, which is a large part of its compile time.

use naga::compact::{KeepUnused, compact};
use naga::{Arena, Block, Constant, Expression, Handle, Literal, Module, Statement};

/// `None` if the code does not parse.
pub fn pruned(code: &str) -> Option<Module> {
    let mut module = naga::front::wgsl::parse_str(code).ok()?;
    let entry_points = module
        .entry_points
        .iter_mut()
        .map(|entry| &mut entry.function);
    for function in module
        .functions
        .iter_mut()
        .map(|(_, function)| function)
        .chain(entry_points)
    {
        let constants = Constants {
            own: &function.expressions,
            named: &module.constants,
            global: &module.global_expressions,
        };
        constants.prune(&mut function.body);
        // A name would keep an expression of a removed branch alive.
        function.named_expressions.clear();
    }
    compact(&mut module, KeepUnused::No);
    Some(module)
}

struct Constants<'a> {
    own: &'a Arena<Expression>,
    named: &'a Arena<Constant>,
    global: &'a Arena<Expression>,
}

impl Constants<'_> {
    fn value_of(&self, condition: Handle<Expression>) -> Option<bool> {
        let expression = match &self.own[condition] {
            Expression::Constant(constant) => &self.global[self.named[*constant].init],
            other => other,
        };
        match expression {
            Expression::Literal(Literal::Bool(value)) => Some(*value),
            _ => None,
        }
    }

    fn prune(&self, block: &mut Block) {
        for statement in block.iter_mut() {
            let blocks = match statement {
                Statement::If {
                    condition,
                    accept,
                    reject,
                } => {
                    match self.value_of(*condition) {
                        Some(true) => *reject = Block::new(),
                        Some(false) => *accept = Block::new(),
                        None => {}
                    }
                    vec![accept, reject]
                }
                Statement::Block(inner) => vec![inner],
                Statement::Loop {
                    body, continuing, ..
                } => vec![body, continuing],
                Statement::Switch { cases, .. } => {
                    cases.iter_mut().map(|case| &mut case.body).collect()
                }
                _ => Vec::new(),
            };
            blocks.into_iter().for_each(|inner| self.prune(inner));
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_functions_of_branches_that_can_be_taken_remain() {
        let code = "const ON = true; var<private> flag: bool; fn a() {} fn b() -> u32 { return 1u; } fn c() {} fn d() {}
            @compute @workgroup_size(1) fn main() { loop { if ON { a(); } else { let x = b(); } if flag { if !ON { c(); } d(); } break; } }";
        let module = super::pruned(code).unwrap();
        let names = module
            .functions
            .iter()
            .filter_map(|(_, function)| function.name.as_deref());
        assert_eq!(Vec::from_iter(names), ["a", "d"]);
    }
}
