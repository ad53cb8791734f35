//! The stacks as the window shows them.

use crate::compile::check::{BoundInput, Checked, InputValue, Item, Stack};
use crate::compile::plan::Plan;
use crate::module::{DataName, Hints};
use crate::program::{Control, Curve, InputOutline, ItemOutline, StackOutline, ValueId};
use crate::scene::{EmitterId, EngineModule, SaveLocation};
use crate::source::{Span, hash_of};

pub fn user_values(Checked { scene, symbols, .. }: &Checked) -> Vec<InputOutline> {
    let inputs =
        scene
            .user
            .iter()
            .zip(&symbols.user_values)
            .enumerate()
            .map(|(index, (user, value))| InputOutline {
                name: user.name.value.clone(),
                hints: Hints {
                    range: user.range,
                    ..Hints::default()
                },
                control: value
                    .curve
                    .clone()
                    .map_or(Control::Value(ValueId::new(index)), Control::Curve),
                path: value.path.clone(),
                save_location: user.value.as_ref().map(SaveLocation::of),
            });
    inputs.collect()
}

/// In the order of a step, with each emitter's renderers after its stacks.
pub fn stacks(plan: &Plan<'_>) -> Vec<StackOutline> {
    let system = Outliner { plan, owner: None };
    let mut all: Vec<_> = plan
        .checked
        .system
        .iter()
        .map(|stack| system.stack(stack))
        .chain([system.colliders()])
        .collect();
    for emitter in &plan.checked.emitters {
        let own = Outliner {
            plan,
            owner: Some(emitter.id),
        };
        all.extend(emitter.stacks.iter().map(|stack| own.stack(stack)));
        all.extend(emitter.renderers.iter().map(|renderer| {
            StackOutline {
                inputs: renderer
                    .properties
                    .iter()
                    .map(|property| own.input(property))
                    .collect(),
                ..own.stack(&renderer.material)
            }
        }));
    }
    all
}

fn written_hash<'a>(code: &str, inputs: impl IntoIterator<Item = &'a BoundInput>) -> u64 {
    let text = |input: &'a BoundInput| match &input.save_location {
        Some(SaveLocation::At(span)) => Some((&input.name, span.text())),
        _ => None,
    };
    hash_of((
        code,
        inputs.into_iter().filter_map(text).collect::<Vec<_>>(),
    ))
}

struct Outliner<'a> {
    plan: &'a Plan<'a>,
    /// `None` for the system.
    owner: Option<EmitterId>,
}

impl Outliner<'_> {
    fn locate(&self, span: &Span) -> Span {
        self.plan.checked.locate(self.owner, span)
    }

    fn stack(&self, stack: &Stack) -> StackOutline {
        StackOutline {
            emitter: self.owner,
            name: stack.name.clone(),
            inputs: stack.count.iter().map(|count| self.input(count)).collect(),
            items: stack.items.iter().map(|item| self.item(item)).collect(),
        }
    }

    fn colliders(&self) -> StackOutline {
        let items = self
            .plan
            .checked
            .colliders
            .iter()
            .map(|collider| ItemOutline {
                name: collider.name.clone(),
                path: collider.path.clone(),
                base_name: collider.base_name.clone(),
                written: written_hash(
                    collider.shape.name(),
                    collider.fields.iter().map(|(field, _)| field),
                ),
                is_transform: false,
                doc: format!("A {} collider.", collider.shape.name()),
                enabled_in_file: collider.enabled_in_file,
                code_at: collider.span.clone(),
                inputs: collider
                    .fields
                    .iter()
                    .map(|(field, _)| self.input(field))
                    .collect(),
            });
        StackOutline {
            emitter: None,
            name: "colliders".into(),
            inputs: Vec::new(),
            items: items.collect(),
        }
    }

    fn item(&self, item: &Item) -> ItemOutline {
        let symbols = &self.plan.checked.symbols;
        let readers = item
            .call
            .readers
            .iter()
            .map(|(name, emitter)| (name, &symbols.emitters[*emitter].name));
        let grids = item
            .call
            .grids
            .iter()
            .map(|(name, grid)| (name, &symbols.grid(*grid).name));
        let data = item
            .call
            .data
            .iter()
            .filter_map(|(source, data)| match source {
                DataName::Input(name) => Some((name, &data.name)),
                DataName::Scene(_) => None,
            });
        let handles = readers
            .chain(grids)
            .chain(data)
            .map(|(name, target)| InputOutline {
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
            base_name: item.base_name.clone(),
            written: written_hash(item.span.text(), &item.inputs),
            is_transform: item.engine_module == Some(EngineModule::Transform),
            doc: if is_scratch {
                module.snippet.text.trim().into()
            } else {
                module.doc.clone()
            },
            enabled_in_file: item.enabled_in_file,
            code_at: self.locate(&item.call.code_at()),
            inputs: handles
                .chain(item.inputs.iter().map(|input| self.input(input)))
                .collect(),
        }
    }

    fn input(&self, input: &BoundInput) -> InputOutline {
        let control = match &input.value {
            InputValue::Literal(_) => Control::Value(
                self.plan
                    .value_id(self.owner, self.plan.values_of(self.owner).find(input)),
            ),
            InputValue::Expression(call) => {
                Control::Expression(call.linked.unit.root().snippet.text.trim().into())
            }
            InputValue::Curve { curve, .. } => Control::Curve(Curve {
                keys_at: self.locate(&curve.keys_at),
                ..curve.clone()
            }),
        };
        let save_location = input.save_location.as_ref().map(|location| match location {
            SaveLocation::At(span) => SaveLocation::At(self.locate(span)),
            SaveLocation::Beside(span) => SaveLocation::Beside(self.locate(span)),
        });
        InputOutline {
            name: input.name.clone(),
            hints: input.hints.clone(),
            control,
            path: input.path.clone(),
            save_location,
        }
    }
}
