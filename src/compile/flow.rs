//! The data flow of a scene: which modules read and write which attributes, and what joins the emitters.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::bind::{BIRTH, Bound, DEATH, Stack};
use super::call::Call;
use super::scope::Events;
use super::symbols::Symbols;
use crate::module::{Namespace, Query};
use crate::scene::Scene;
use crate::source::Span;

/// Something that modules hand to each other: an attribute, or an event.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Resource {
    /// `None` for the system.
    pub emitter: Option<usize>,
    /// Such as `Particle.force`, `air.density` or `event death`.
    pub name: String,
}

pub struct FlowNode {
    pub emitter: Option<usize>,
    pub stack: String,
    pub name: String,
    pub code_at: Span,
    pub reads: BTreeSet<Resource>,
    pub writes: BTreeSet<Resource>,
}

pub struct Flow {
    /// In running order within each emitter.
    pub nodes: Vec<FlowNode>,
    emitters: Vec<String>,
}

impl FlowNode {
    fn new(stack: &Stack, name: &str, code_at: Span) -> Self {
        Self {
            emitter: stack.emitter,
            stack: stack.name.clone(),
            name: name.into(),
            code_at,
            reads: BTreeSet::new(),
            writes: BTreeSet::new(),
        }
    }

    fn add(&mut self, call: &Call, stack: &Stack, symbols: &Symbols) {
        let particle = |emitter: Option<usize>, name: &str| Resource { emitter, name: format!("Particle.{name}") };
        let cell = |(emitter, grid): (usize, usize), name: &str| Resource {
            emitter: Some(emitter),
            name: format!("{}.{name}", symbols.emitters[emitter].grids[grid].0),
        };
        let resource = |(namespace, name): &(Namespace, String)| match (namespace, stack.events) {
            (Namespace::Engine, _) => None,
            (Namespace::User | Namespace::System, _) => {
                Some(Resource { emitter: None, name: format!("{namespace}.{name}") })
            }
            (Namespace::Emitter, _) => Some(Resource { emitter: stack.emitter, name: format!("Emitter.{name}") }),
            (Namespace::Cell, _) => Some(cell(stack.scope(symbols).grid()?, name)),
            (Namespace::Event, Events::Of(source)) => {
                symbols.emitters[source].particle.find(name).map(|_| particle(Some(source), name))
            }
            _ => (name != "exists").then(|| particle(stack.emitter, name)),
        };
        self.reads.extend(call.reads.iter().filter_map(resource));
        self.writes.extend(call.writes.iter().filter_map(resource));
        self.writes.extend(call.emits().map(|name| event(stack.emitter, name)));
        self.reads.extend(call.queries().map(|(_, source, query)| match query {
            Query::Attribute(name) => particle(Some(source), name),
            Query::Near | Query::Next => particle(Some(source), "position"),
            _ => particle(Some(source), "id"),
        }));
        for (_, grid, query) in call.grid_queries() {
            if query.adds() { &mut self.writes } else { &mut self.reads }
                .extend(query.attribute().map(|name| cell(grid, name)));
        }
    }
}

fn event(emitter: Option<usize>, name: &str) -> Resource {
    Resource { emitter, name: format!("event {name}") }
}

impl Flow {
    pub fn new(scene: &Scene, symbols: &Symbols, bound: &Bound) -> Self {
        let mut nodes = Vec::new();
        for stack in bound.stacks() {
            let mut handlers = stack.emitter.into_iter().flat_map(|emitter| &scene.emitters[emitter].handlers);
            if let (Some(handler), Events::Of(source)) =
                (handlers.find(|handler| handler.enabled && handler.name.value == stack.name), stack.events)
            {
                let node = nodes.push_mut(FlowNode::new(stack, "handler", handler.event.span.clone()));
                node.reads.insert(event(Some(source), &handler.event.value));
                stack.count.iter().filter_map(|spawn| spawn.call()).for_each(|call| node.add(call, stack, symbols));
            }
            for item in stack.enabled() {
                let node = nodes.push_mut(FlowNode::new(stack, &item.name, item.call.code_at()));
                item.calls().for_each(|call| node.add(call, stack, symbols));
            }
        }
        for (emitter, written) in scene.emitters.iter().enumerate() {
            let is_handled = |resource: &Resource| nodes.iter().any(|node| node.reads.contains(resource));
            let writes: BTreeSet<Resource> =
                [BIRTH, DEATH].map(|name| event(Some(emitter), name)).into_iter().filter(is_handled).collect();
            if !writes.is_empty() {
                let node = FlowNode::new(&bound.emitters[emitter][0], "life", written.name.span.clone());
                nodes.push(FlowNode { stack: "engine".into(), writes, ..node });
            }
        }
        Self { nodes, emitters: symbols.emitters.iter().map(|emitter| emitter.name.clone()).collect() }
    }

    pub fn owner(&self, emitter: Option<usize>) -> &str {
        emitter.map_or("system", |index| &self.emitters[index])
    }

    /// For Graphviz: a box for each module, in a cluster for its stack, and an oval for each attribute.
    pub fn to_dot(&self) -> String {
        let quoted = |text: &str| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
        let id = |resource: &Resource| quoted(&format!("{}: {}", self.owner(resource.emitter), resource.name));
        let mut dot = String::from("digraph scene {\n  rankdir=LR;\n  node [fontname=sans];\n");
        let resources: BTreeSet<&Resource> =
            self.nodes.iter().flat_map(|node| node.reads.iter().chain(&node.writes)).collect();
        for resource in resources {
            _ = writeln!(
                dot,
                "  {} [shape={}];",
                id(resource),
                if resource.name.starts_with("event ") { "diamond" } else { "oval" }
            );
        }
        for nodes in self.nodes.chunk_by(|a, b| (a.emitter, &a.stack) == (b.emitter, &b.stack)) {
            let stack = format!("{}/{}", self.owner(nodes[0].emitter), nodes[0].stack);
            let path = |node: &FlowNode| quoted(&format!("{stack}/{}", node.name));
            _ = writeln!(dot, "  subgraph {} {{\n    label={};", quoted(&format!("cluster {stack}")), quoted(&stack));
            nodes
                .iter()
                .for_each(|node| _ = writeln!(dot, "    {} [shape=box, label={}];", path(node), quoted(&node.name)));
            dot += "  }\n";
            for node in nodes {
                for read in &node.reads {
                    let is_foreign = read.emitter.is_some() && read.emitter != node.emitter;
                    _ = writeln!(
                        dot,
                        "  {} -> {}{};",
                        id(read),
                        path(node),
                        if is_foreign { " [style=dashed]" } else { "" }
                    );
                }
                node.writes.iter().for_each(|written| _ = writeln!(dot, "  {} -> {};", path(node), id(written)));
            }
        }
        dot + "}"
    }
}
