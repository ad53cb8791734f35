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
    /// The variables that it may read before it has replaced them, and after it has written them.
    pub reads_before: BTreeSet<String>,
    pub reads_after: BTreeSet<String>,
    /// The variables that it replaces as a whole, on every path.
    pub replaces: BTreeSet<String>,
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
            may_have_returned: false,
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
    may_have_returned: bool,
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
                    _ => self.branches([accept, reject]),
                },
                Statement::Switch { cases, .. } => cases
                    .iter()
                    .for_each(|case| self.branches([&case.body, &Block::new()])),
                Statement::Loop {
                    body, continuing, ..
                } => {
                    let earlier_reads = std::mem::take(&mut self.effects.reads);
                    [body, continuing]
                        .into_iter()
                        .for_each(|part| self.branches([part, &Block::new()]));
                    // The next round reads what this one wrote.
                    let Effects {
                        reads,
                        reads_after,
                        writes,
                        ..
                    } = &mut self.effects;
                    reads_after.extend(
                        reads
                            .iter()
                            .filter(|name| writes.contains_key(*name))
                            .cloned(),
                    );
                    reads.extend(earlier_reads);
                }
                Statement::Return { .. } => self.may_have_returned = true,
                Statement::Store { pointer, .. } => {
                    self.write(*pointer, range);
                    if let Expression::GlobalVariable(global) = self.function.expressions[*pointer]
                    {
                        self.replace(self.module.global_variables[global].name.clone());
                    }
                }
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

    /// Walks two blocks of which one runs.
    fn branches(&mut self, [first, second]: [&Block; 2]) {
        let before = self.effects.replaces.clone();
        self.block(first);
        let after_first = std::mem::replace(&mut self.effects.replaces, before);
        self.block(second);
        self.effects
            .replaces
            .retain(|name| after_first.contains(name));
    }

    fn replace(&mut self, names: impl IntoIterator<Item = String>) {
        if !self.may_have_returned {
            self.effects.replaces.extend(names);
        }
    }

    fn read_variable(&mut self, name: &String) {
        let Effects {
            reads,
            reads_before,
            reads_after,
            replaces,
            writes,
            ..
        } = &mut self.effects;
        reads.insert(name.clone());
        reads_before.extend((!replaces.contains(name)).then(|| name.clone()));
        reads_after.extend(writes.contains_key(name).then(|| name.clone()));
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
        callee
            .reads_before
            .iter()
            .for_each(|name| self.read_variable(name));
        self.effects.reads.extend(callee.reads.iter().cloned());
        self.effects
            .reads_after
            .extend(callee.reads_after.iter().cloned());
        self.replace(callee.replaces.iter().cloned());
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
            self.module.global_variables[global]
                .name
                .iter()
                .for_each(|name| self.read_variable(name));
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
