//! Numbers the inputs that are literals, so that they can change without a compile.

use std::collections::HashMap;

use crate::compile::check::{BoundInput, Call, Checked, CheckedEmitter, InputValue, Item, Stack};
use crate::module::{Namespace, Reference};
use crate::program::{AttributeId, RANGE_ENDS, Value, ValueRole};
use crate::scene::{EmitterId, EngineModule, StackId};

/// A value as an emitter's cached code refers to it. Unlike a `ValueId`, it stays the same when
/// another emitter changes.
#[derive(Clone, Copy)]
pub enum ValueRef {
    User(AttributeId),
    /// Among the literals of the kernel's own emitter, or of the system.
    Own(usize),
}

#[derive(Default)]
pub struct Values {
    pub list: Vec<Value>,
    by_path: HashMap<String, usize>,
}

impl Values {
    pub fn of_system(checked: &Checked) -> Self {
        let mut values = Self::default();
        checked
            .system
            .iter()
            .for_each(|stack| values.add_items(stack));
        checked
            .colliders
            .iter()
            .flat_map(|collider| &collider.fields)
            .for_each(|(field, _)| values.add(field, None, ValueRole::Other, None));
        checked
            .effect_inputs()
            .for_each(|input| values.add(input, None, ValueRole::Other, None));
        values
    }

    pub fn of_emitter(emitter: &CheckedEmitter, has_lifetime: bool) -> Self {
        let mut values = Self::default();
        // Particles that never die keep their spawn values, so a change to those shows only after a
        // restart.
        let simulating = emitter
            .stacks
            .iter()
            .skip_while(|stack| stack.id != StackId::ParticleUpdate);
        let mut reads = simulating
            .flat_map(Stack::calls)
            .flat_map(|call| &call.reads);
        let follows_emitter =
            reads.any(|(namespace, name)| *namespace == Namespace::Emitter && name == "position");
        let restarts = |role: ValueRole| match role {
            ValueRole::FirstStep => true,
            ValueRole::ParticleSpawn => !has_lifetime,
            ValueRole::Transform => !has_lifetime && !follows_emitter && !emitter.written.is_local,
            ValueRole::Other => false,
        };
        for stack in &emitter.stacks {
            let stack_role = match stack.id {
                id if emitter.written.runs_once(id) => ValueRole::FirstStep,
                StackId::ParticleSpawn => ValueRole::ParticleSpawn,
                _ => ValueRole::Other,
            };
            for item in &stack.items {
                let role = match item.engine_module {
                    _ if !item.enabled => ValueRole::Other,
                    Some(EngineModule::Transform) => ValueRole::Transform,
                    _ => stack_role,
                };
                item.inputs.iter().for_each(|input| {
                    values.add(
                        input,
                        Some(item),
                        role,
                        restarts(role).then_some(emitter.id),
                    )
                });
            }
            stack
                .count
                .iter()
                .for_each(|input| values.add(input, None, stack_role, None));
        }
        for renderer in &emitter.renderers {
            renderer
                .properties
                .iter()
                .for_each(|property| values.add(property, None, ValueRole::Other, None));
            values.add_items(&renderer.material);
        }
        values
    }

    /// The low and the high end of a random input.
    pub fn find_ends(&self, input: &BoundInput) -> [ValueRef; 2] {
        [0, 1].map(|end| ValueRef::Own(self.by_path[&input.path] + end))
    }

    /// The input must be one of these literals.
    pub fn find(&self, input: &BoundInput) -> ValueRef {
        ValueRef::Own(self.by_path[&input.path])
    }

    fn add_items(&mut self, stack: &Stack) {
        for item in &stack.items {
            item.inputs
                .iter()
                .for_each(|input| self.add(input, Some(item), ValueRole::Other, None));
        }
    }

    fn add(
        &mut self,
        input: &BoundInput,
        item: Option<&Item>,
        role: ValueRole,
        restarts: Option<EmitterId>,
    ) {
        let literals = match &input.value {
            InputValue::Literal(words) => vec![("", words)],
            InputValue::Random { ends, .. } => RANGE_ENDS.into_iter().zip(ends).collect(),
            _ => return,
        };
        let asks = |call: &Call| {
            call.mentions
                .contains_key(&Reference::Given(input.name.clone()))
        };
        let awaits_given =
            item.is_some_and(|item| asks(&item.call) && !item.call.given.contains(&input.name));
        self.by_path.insert(input.path.clone(), self.list.len());
        self.list
            .extend(literals.into_iter().map(|(suffix, words)| Value {
                path: format!("{}{suffix}", input.path),
                ty: input.ty.clone(),
                words: words.clone(),
                curve: None,
                awaits_given,
                role,
                restarts,
            }));
    }
}
