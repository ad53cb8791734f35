//! The stacks as the window shows them.

use super::bind::{Bound, BoundInput, Item, Source, Stack};
use super::colliders::BoundCollider;
use super::curve::Curve;
use super::plan::Plan;
use super::symbols::Symbols;
use crate::module::Hints;
use crate::scene::{SaveLocation, Scene};
use crate::source::Span;

pub struct StackOutline {
    /// `None` for the system's stacks.
    pub emitter: Option<usize>,
    pub name: String,
    /// Its own keys, such as `iterations`.
    pub inputs: Vec<InputOutline>,
    pub items: Vec<ItemOutline>,
}

pub struct ItemOutline {
    pub name: String,
    pub path: String,
    pub doc: String,
    pub enabled_in_file: bool,
    /// Its `main`, or where the scene has it if it has none.
    pub code_at: Span,
    pub inputs: Vec<InputOutline>,
}

pub struct InputOutline {
    pub name: String,
    pub hints: Hints,
    pub control: Control,
    pub path: String,
    pub save_location: Option<SaveLocation>,
}

pub enum Control {
    /// The index of a value.
    Value(usize),
    Expression(String),
    /// As the file has it.
    Curve(Curve),
}

pub fn user_values(scene: &Scene, symbols: &Symbols) -> Vec<InputOutline> {
    let inputs = scene.user.iter().enumerate().map(|(index, user)| InputOutline {
        name: user.name.value.clone(),
        hints: Hints { range: user.range, ..Hints::default() },
        control: symbols.user_values[index].curve.clone().map_or(Control::Value(index), Control::Curve),
        path: symbols.user_values[index].path.clone(),
        save_location: user.value.as_ref().map(SaveLocation::of),
    });
    inputs.collect()
}

/// In the order of a step, with each emitter's renderers after its stacks.
pub fn stacks(bound: &Bound, plan: &Plan<'_>) -> Vec<StackOutline> {
    let mut all: Vec<_> =
        bound.system.iter().map(|own| stack(own, plan)).chain([colliders(&bound.colliders, plan)]).collect();
    for (stacks, renderers) in bound.emitters.iter().zip(&bound.renderers) {
        all.extend(stacks.iter().map(|own| stack(own, plan)));
        all.extend(renderers.iter().map(|renderer| StackOutline {
            inputs: renderer.properties.iter().map(|property| input(property, plan)).collect(),
            ..stack(&renderer.material, plan)
        }));
    }
    all
}

fn stack(stack: &Stack, plan: &Plan<'_>) -> StackOutline {
    StackOutline {
        emitter: stack.emitter,
        name: stack.name.clone(),
        inputs: stack.count.iter().map(|count| input(count, plan)).collect(),
        items: stack.items.iter().map(|bound| item(bound, plan)).collect(),
    }
}

fn colliders(colliders: &[BoundCollider], plan: &Plan<'_>) -> StackOutline {
    let items = colliders.iter().map(|collider| ItemOutline {
        name: collider.name.clone(),
        path: collider.path.clone(),
        doc: format!("A {} collider.", collider.shape.name()),
        enabled_in_file: collider.enabled_in_file,
        code_at: collider.span.clone(),
        inputs: collider.fields.iter().map(|(field, _)| input(field, plan)).collect(),
    });
    StackOutline { emitter: None, name: "colliders".into(), inputs: Vec::new(), items: items.collect() }
}

fn item(item: &Item, plan: &Plan<'_>) -> ItemOutline {
    let inputs = item.inputs.iter().map(|bound| input(bound, plan));
    let emitters = &plan.symbols.emitters;
    let readers = item.call.readers.iter().map(|(name, emitter)| (name, &emitters[*emitter].name));
    let grids = item.call.grids.iter().map(|(name, (emitter, grid))| (name, &emitters[*emitter].grids[*grid].0));
    let handles = readers.chain(grids).chain(
        item.call.data.iter().filter(|(name, _)| !super::is_hidden(name)).map(|(name, data)| (name, &data.name)),
    );
    let handles = handles.map(|(name, target)| InputOutline {
        name: name.clone(),
        hints: Hints::default(),
        control: Control::Expression(target.clone()),
        path: format!("{}/{name}", item.path),
        save_location: None,
    });
    let module = item.call.linked.unit.root();
    let is_scratch = module.snippet.file == item.span.file;
    ItemOutline {
        name: item.name.clone(),
        path: item.path.clone(),
        doc: if is_scratch { module.snippet.text.trim().into() } else { module.doc.clone() },
        enabled_in_file: item.enabled_in_file,
        code_at: item.call.code_at(),
        inputs: handles.chain(inputs).collect(),
    }
}

fn input(input: &BoundInput, plan: &Plan<'_>) -> InputOutline {
    let control = match &input.source {
        Source::Literal(_) => Control::Value(plan.value_index[&input.path]),
        Source::Expression(call) => Control::Expression(call.linked.unit.root().snippet.text.trim().into()),
        Source::Curve { curve, .. } => Control::Curve(curve.clone()),
    };
    InputOutline {
        name: input.name.clone(),
        hints: input.hints.clone(),
        control,
        path: input.path.clone(),
        save_location: input.save_location.clone(),
    }
}
