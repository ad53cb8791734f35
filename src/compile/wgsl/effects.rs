//! Finds which global variables a function reads and writes, through calls and pointers.
//!
//! naga's own `GlobalUse` counts `f(&x)` as a read, gives no spans, and keeps branches that `given`
//! rules out.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use naga::{Block, Expression, Function, Handle, Literal, Module, Statement};

#[derive(Clone, Default)]
pub struct Effects {
    pub reads: BTreeSet<String>,
    /// Each variable, with every statement that writes it.
    pub writes: BTreeMap<String, Vec<Range<usize>>>,
    /// Operations that no module may use, with their ranges.
    pub forbidden: Vec<(&'static str, Range<usize>)>,
    /// Operations that only a material may use, with their ranges.
    pub fragment_only: Vec<(&'static str, Range<usize>)>,
    written_arguments: BTreeSet<u32>,
}

pub fn effects_of(module: &Module, name: &str) -> Effects {
    // Callees come before their callers.
    let mut known: HashMap<Handle<Function>, Effects> = HashMap::new();
    for (handle, function) in module.functions.iter() {
        let mut walk = Walk {
            module,
            function,
            known: &known,
            effects: Effects::default(),
        };
        walk.block(&function.body);
        let effects = walk.effects;
        if function.name.as_deref() == Some(name) {
            return effects;
        }
        known.insert(handle, effects);
    }
    Effects::default()
}

struct Walk<'a> {
    module: &'a Module,
    function: &'a Function,
    known: &'a HashMap<Handle<Function>, Effects>,
    effects: Effects,
}

impl Walk<'_> {
    fn block(&mut self, block: &Block) {
        for (statement, span) in block.span_iter() {
            let range = span.to_range().unwrap_or_default();
            match statement {
                Statement::Emit(expressions) => expressions
                    .clone()
                    .for_each(|expression| self.expression(expression)),
                Statement::Block(inner) => self.block(inner),
                Statement::If {
                    condition,
                    accept,
                    reject,
                } => match self.function.expressions[*condition] {
                    Expression::Literal(Literal::Bool(taken)) => {
                        self.block(if taken { accept } else { reject })
                    }
                    _ => [accept, reject]
                        .into_iter()
                        .for_each(|branch| self.block(branch)),
                },
                Statement::Switch { cases, .. } => {
                    cases.iter().for_each(|case| self.block(&case.body))
                }
                Statement::Loop {
                    body, continuing, ..
                } => [body, continuing]
                    .into_iter()
                    .for_each(|part| self.block(part)),
                Statement::Store { pointer, .. } => self.write(*pointer, range),
                Statement::Call {
                    function,
                    arguments,
                    ..
                } => self.call(*function, arguments, &range),
                Statement::Kill => self.effects.fragment_only.push((
                    "`discard` is for materials; set `Particle.alive = false`",
                    range,
                )),
                Statement::ControlBarrier(_) | Statement::MemoryBarrier(_) => {
                    self.effects.forbidden.push((
                        "a module runs alone for each particle, so it cannot wait at a barrier",
                        range,
                    ));
                }
                _ => {}
            }
        }
    }

    fn expression(&mut self, handle: Handle<Expression>) {
        match self.function.expressions[handle] {
            Expression::Load { pointer } => self.read(pointer),
            Expression::Derivative { .. } => {
                let range = self
                    .function
                    .expressions
                    .get_span(handle)
                    .to_range()
                    .unwrap_or_default();
                self.effects
                    .fragment_only
                    .push(("derivatives exist only in materials", range));
            }
            _ => {}
        }
    }

    fn call(
        &mut self,
        callee: Handle<Function>,
        arguments: &[Handle<Expression>],
        range: &Range<usize>,
    ) {
        let Some(callee) = self.known.get(&callee) else {
            return;
        };
        self.effects.reads.extend(callee.reads.iter().cloned());
        for (name, places) in &callee.writes {
            extend_distinct(self.effects.writes.entry(name.clone()).or_default(), places);
        }
        extend_distinct(&mut self.effects.forbidden, &callee.forbidden);
        extend_distinct(&mut self.effects.fragment_only, &callee.fragment_only);
        for (index, argument) in (0..).zip(arguments) {
            self.read(*argument);
            if callee.written_arguments.contains(&index) {
                self.write(*argument, range.clone());
            }
        }
    }

    /// The variable or parameter that a pointer points into.
    fn root(&self, mut pointer: Handle<Expression>) -> &Expression {
        while let Expression::Access { base, .. } | Expression::AccessIndex { base, .. } =
            self.function.expressions[pointer]
        {
            pointer = base;
        }
        &self.function.expressions[pointer]
    }

    fn read(&mut self, pointer: Handle<Expression>) {
        if let Expression::GlobalVariable(global) = *self.root(pointer) {
            self.effects
                .reads
                .extend(self.module.global_variables[global].name.clone());
        }
    }

    fn write(&mut self, pointer: Handle<Expression>, range: Range<usize>) {
        match *self.root(pointer) {
            Expression::GlobalVariable(global) => {
                let name = self.module.global_variables[global]
                    .name
                    .clone()
                    .unwrap_or_default();
                self.effects.writes.entry(name).or_default().push(range);
            }
            Expression::FunctionArgument(index) => {
                self.effects.written_arguments.insert(index);
            }
            _ => {}
        }
    }
}

fn extend_distinct<T: Clone + PartialEq>(list: &mut Vec<T>, more: &[T]) {
    for item in more {
        if !list.contains(item) {
            list.push(item.clone());
        }
    }
}
