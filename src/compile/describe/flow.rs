//! Builds the graph of which modules read and write which attributes and events.

use std::collections::BTreeSet;

use crate::compile::check::{
    BIRTH, BoundInput, Call, Checked, DEATH, Events, Name, Stack, Symbols,
};
use crate::module::{Namespace, Query};
use crate::program::{Flow, FlowNode, Resource};
use crate::scene::{EmitterId, GridId, StackId};
use crate::source::Span;

pub fn flow(checked: &Checked) -> Flow {
    let (symbols, mut nodes) = (&checked.symbols, Vec::new());
    let node = |stack: &Stack, name: &str, code_at: &Span| FlowNode {
        emitter: stack.emitter,
        stack: stack.name.clone(),
        name: name.into(),
        code_at: checked.locate(stack.emitter, code_at),
        reads: BTreeSet::new(),
        writes: BTreeSet::new(),
    };
    let mut handled = BTreeSet::new();
    for stack in checked.stacks() {
        if let (StackId::Handler(index), Some(emitter), Events::Of(source)) =
            (stack.id, stack.emitter, stack.events)
            && let handler = &checked.scene.emitters[emitter].handlers[index]
            && handler.enabled
        {
            let node = nodes.push_mut(node(stack, "handler", &handler.event.span));
            node.reads.insert(event(Some(source), &handler.event.value));
            handled.insert((source, handler.event.value.as_str()));
            stack
                .count
                .iter()
                .filter_map(BoundInput::call)
                .for_each(|call| add_call(node, call, stack, symbols));
        }
        for item in stack.enabled() {
            let node = nodes.push_mut(node(stack, &item.name, &item.call.code_at()));
            item.calls()
                .for_each(|call| add_call(node, call, stack, symbols));
        }
    }
    for emitter in &checked.emitters {
        let raised = [BIRTH, DEATH]
            .into_iter()
            .filter(|name| handled.contains(&(emitter.id, *name)));
        let writes: BTreeSet<Resource> = raised.map(|name| event(Some(emitter.id), name)).collect();
        if !writes.is_empty() {
            nodes.push(FlowNode {
                stack: "engine".into(),
                writes,
                ..node(
                    emitter.stack(StackId::EmitterSpawn),
                    "life",
                    &emitter.written.name.span,
                )
            });
        }
    }
    for (effect, written) in checked.effects.iter().zip(&checked.scene.effects) {
        for bound in &effect.bound.handlers {
            let (handler, effect) = (&written.handlers[bound.index], &written.name.value);
            let reads = bound
                .inputs()
                .filter_map(BoundInput::call)
                .flat_map(|call| &call.reads);
            let reads = reads.filter_map(|(namespace, name)| match namespace {
                Namespace::Event => Some(attribute(Some(bound.source), "Particle", name)),
                Namespace::Engine => None,
                _ => Some(attribute(None, namespace.name(), name)),
            });
            nodes.push(FlowNode {
                stack: effect.clone(),
                reads: reads
                    .chain([event(Some(bound.source), &handler.event.value)])
                    .collect(),
                writes: bound
                    .user
                    .iter()
                    .map(|(input, _)| attribute(None, &format!("{effect}/User"), &input.name))
                    .collect(),
                ..node(&checked.system[0], &handler.name, &handler.event.span)
            });
        }
    }
    let emitters = symbols
        .emitters
        .iter()
        .map(|emitter| emitter.name.clone())
        .collect();
    let mut whole = Flow { nodes, emitters };
    for (effect, written) in checked.effects.iter().zip(&checked.scene.effects) {
        whole.append(flow(&effect.inner), &format!("{}/", written.name.value));
    }
    whole
}

fn event(emitter: Option<EmitterId>, name: &str) -> Resource {
    Resource {
        emitter,
        name: format!("event {name}"),
        is_event: true,
    }
}

fn attribute(emitter: Option<EmitterId>, owner: &str, name: &str) -> Resource {
    Resource {
        emitter,
        name: [owner, ".", name].concat(),
        is_event: false,
    }
}

fn add_call(node: &mut FlowNode, call: &Call, stack: &Stack, symbols: &Symbols) {
    let particle = |emitter: Option<EmitterId>, name: &str| attribute(emitter, "Particle", name);
    let cell =
        |grid: GridId, name: &str| attribute(Some(grid.emitter), &symbols.grid(grid).name, name);
    let resource = |(namespace, name): &Name| match (namespace, stack.events) {
        (Namespace::Engine, _) => None,
        (Namespace::User | Namespace::System, _) => Some(attribute(None, namespace.name(), name)),
        (Namespace::Emitter, _) => Some(attribute(stack.emitter, namespace.name(), name)),
        (Namespace::Cell, _) => Some(cell(stack.scope(symbols).grid()?, name)),
        (Namespace::Event, Events::Of(source)) => symbols.emitters[source]
            .particle
            .find(name)
            .map(|_| particle(Some(source), name)),
        _ => (name != "exists").then(|| particle(stack.emitter, name)),
    };
    node.reads.extend(call.reads.iter().filter_map(resource));
    node.writes.extend(call.writes.iter().filter_map(resource));
    node.writes
        .extend(call.emits().map(|name| event(stack.emitter, name)));
    node.reads
        .extend(call.queries().map(|(_, source, query)| match query {
            Query::Attribute(name) | Query::AttributeAt(name) | Query::Found(name) => {
                particle(Some(source), name)
            }
            Query::Near | Query::Next => particle(Some(source), "position"),
            _ => particle(Some(source), "id"),
        }));
    for (_, grid, query) in call.grid_queries() {
        if query.adds() {
            &mut node.writes
        } else {
            &mut node.reads
        }
        .extend(query.attribute().map(|name| cell(grid, name)));
    }
}
