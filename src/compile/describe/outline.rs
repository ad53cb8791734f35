//! The stacks as the window shows them.

use crate::compile::check::{BoundInput, Checked, InputValue, Item, Stack};
use crate::compile::plan::Plan;
use crate::module::{DataName, Hints, Namespace, Type};
use crate::program::{Control, Curve, InputOutline, ItemOutline, StackOutline, ValueId};
use crate::program::{EmitterOutline, RendererOutline};
use crate::scene::EmitterId;
use crate::scene::{PlacedEmitter, Scene, WrittenKeys};
use crate::source::{Span, hash_of};
use index_vec::IndexVec;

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
                ty: Some(value.ty.clone()),
                default: value.words.clone(),
                path: value.path.clone(),
                written_at: user.value.as_ref().map(|value| value.span.clone()),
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

pub fn emitters(scene: &Scene) -> IndexVec<EmitterId, EmitterOutline> {
    let outline = |emitter: &PlacedEmitter| {
        let located = |keys: &WrittenKeys| {
            keys.iter()
                .map(|(key, span)| (key.clone(), emitter.relocation.apply(span)))
                .collect()
        };
        let renderers = emitter.renderers.iter().map(|renderer| RendererOutline {
            name: renderer.name.clone(),
            kind: renderer.style.kind.name,
            enabled: renderer.enabled,
            written_at: emitter.relocation.apply(&renderer.span),
            keys: located(&renderer.keys),
        });
        EmitterOutline {
            keys: located(&emitter.keys),
            renderers: renderers.collect(),
        }
    };
    scene.emitters.iter().map(outline).collect()
}

fn written_hash<'a>(code: &str, inputs: impl IntoIterator<Item = &'a BoundInput>) -> u64 {
    let text = |input: &'a BoundInput| Some((&input.name, input.written_at.as_ref()?.text()));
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
            id: Some(stack.id),
            writes: stack.domain.own(),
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
                engine_module: None,
                kind: Some(collider.shape.name().into()),
                solves_forces: false,
                written_at: collider.span.clone(),
                doc: format!("A {} collider.", collider.shape.name()),
                enabled_in_file: collider.enabled,
                code_at: collider.span.clone(),
                inputs: collider
                    .fields
                    .iter()
                    .map(|(field, _)| self.input(field))
                    .collect(),
            });
        StackOutline {
            id: None,
            writes: Namespace::System,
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
                ty: None,
                default: Vec::new(),
                path: format!("{}/{name}", item.path),
                written_at: None,
            });
        let module = item.call.linked.unit.root();
        let linked = &item.call.linked;
        let with_default = |input: &BoundInput| {
            let place = linked
                .inputs
                .iter()
                .find(|place| linked.unit.at(**place).name == input.name);
            let default = place.and_then(|place| linked.interface.values.get(place));
            InputOutline {
                default: default.map(|(_, words)| words.clone()).unwrap_or_default(),
                ..self.input(input)
            }
        };
        let is_scratch = module.snippet.file == item.span.file;
        ItemOutline {
            name: item.name.clone(),
            path: item.path.clone(),
            base_name: item.base_name.clone(),
            written: written_hash(item.span.text(), &item.inputs),
            engine_module: item.engine_module,
            kind: item.standard_name(),
            solves_forces: item.solves_forces(),
            written_at: self.locate(&item.span),
            doc: if is_scratch {
                module.snippet.text.trim().into()
            } else {
                module.doc.clone()
            },
            enabled_in_file: item.enabled_in_file,
            code_at: self.locate(&item.call.code_at()),
            inputs: handles
                .chain(item.inputs.iter().map(with_default))
                .collect(),
        }
    }

    fn input(&self, input: &BoundInput) -> InputOutline {
        let control = match &input.value {
            InputValue::Literal(_) => Control::Value(
                self.plan
                    .value_id(self.owner, self.plan.values_of(self.owner).find(input)),
            ),
            InputValue::Random { draw, .. } => Control::Random {
                ends: self
                    .plan
                    .values_of(self.owner)
                    .find_ends(input)
                    .map(|end| self.plan.value_id(self.owner, end)),
                independent: draw.result != Some(Type::F32),
            },
            InputValue::Expression(call) => {
                Control::Expression(call.linked.unit.root().snippet.text.trim().into())
            }
            InputValue::Curve { curve, .. } => Control::Curve(Curve {
                keys_at: self.locate(&curve.keys_at),
                ..curve.clone()
            }),
        };
        let written_at = input.written_at.as_ref().map(|span| self.locate(span));
        InputOutline {
            name: input.name.clone(),
            hints: input.hints.clone(),
            control,
            ty: Some(input.ty.clone()),
            default: vec![0; input.ty.words()],
            path: input.path.clone(),
            written_at,
        }
    }
}
