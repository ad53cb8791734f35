//! The stacks as the window shows them.

use super::bind::{Bound, BoundInput, Item, Source, Stack};
use super::colliders::BoundCollider;
use super::plan::Plan;
use super::track::Track;
use super::world::World;
use crate::module::Hints;
use crate::scene::{Home, Scene};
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
    pub home: Option<Home>,
}

pub enum Control {
    /// The index of a value.
    Value(usize),
    Expression(String),
    /// As the file has it.
    Curve(Track),
}

pub fn user_values(scene: &Scene, world: &World) -> Vec<InputOutline> {
    let inputs = scene.user.iter().enumerate().map(|(index, user)| InputOutline {
        name: user.name.value.clone(),
        hints: Hints { range: user.range, ..Hints::default() },
        control: world.user_values[index].track.clone().map_or(Control::Value(index), Control::Curve),
        path: world.user_values[index].path.clone(),
        home: user.value.as_ref().map(Home::of),
    });
    inputs.collect()
}

/// In the order of a step, with each emitter's renderers after its stacks.
pub fn stacks(bound: &Bound, plan: &Plan<'_>) -> Vec<StackOutline> {
    let mut all: Vec<_> =
        bound.system.iter().map(|own| stack(own, plan)).chain([colliders(&bound.colliders, plan)]).collect();
    for (stacks, looks) in bound.emitters.iter().zip(&bound.looks) {
        all.extend(stacks.iter().map(|own| stack(own, plan)));
        all.extend(looks.iter().map(|look| StackOutline {
            inputs: look.properties.iter().map(|property| input(property, plan)).collect(),
            ..stack(&look.material, plan)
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
    let emitters = &plan.world.emitters;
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
        home: None,
    });
    let module = item.call.loaded.unit.root();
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
        Source::Expression(call) => Control::Expression(call.loaded.unit.root().snippet.text.trim().into()),
        Source::Curve { track, .. } => Control::Curve(track.clone()),
    };
    InputOutline {
        name: input.name.clone(),
        hints: input.hints.clone(),
        control,
        path: input.path.clone(),
        home: input.home.clone(),
    }
}
