//! The data flow of a scene: which modules read and write which attributes and events.

use std::collections::BTreeSet;
use std::fmt::Write;

use index_vec::IndexVec;

use crate::scene::EmitterId;
use crate::source::Span;

/// Something that modules pass to each other: an attribute or an event.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Resource {
    /// `None` for the system.
    pub emitter: Option<EmitterId>,
    /// Such as `Particle.force`, `air.density` or `event death`.
    pub name: String,
    pub is_event: bool,
}

#[derive(Debug)]
pub struct FlowNode {
    pub emitter: Option<EmitterId>,
    pub stack: String,
    pub name: String,
    pub code_at: Span,
    pub reads: BTreeSet<Resource>,
    pub writes: BTreeSet<Resource>,
}

#[derive(Debug)]
pub struct Flow {
    /// In running order within each emitter.
    pub nodes: Vec<FlowNode>,
    pub emitters: IndexVec<EmitterId, String>,
}

impl Flow {
    /// Adds the flow of an effect, whose names start with `prefix`.
    pub fn append(&mut self, inner: Self, prefix: &str) {
        let first = self.emitters.len();
        let moved = |resources: BTreeSet<Resource>| {
            let resource = |resource: Resource| match resource.emitter {
                Some(emitter) => Resource {
                    emitter: Some(emitter + first),
                    ..resource
                },
                None => Resource {
                    name: format!("{prefix}{}", resource.name),
                    ..resource
                },
            };
            resources.into_iter().map(resource).collect()
        };
        self.nodes
            .extend(inner.nodes.into_iter().map(|node| FlowNode {
                emitter: node.emitter.map(|emitter| emitter + first),
                stack: if node.emitter.is_some() {
                    node.stack
                } else {
                    format!("{prefix}{}", node.stack)
                },
                reads: moved(node.reads),
                writes: moved(node.writes),
                ..node
            }));
        self.emitters
            .extend(inner.emitters.iter().map(|name| format!("{prefix}{name}")));
    }

    pub fn owner(&self, emitter: Option<EmitterId>) -> &str {
        emitter.map_or("system", |index| &self.emitters[index])
    }

    /// For Graphviz: a box for each module, in a cluster for its stack, and an oval for each
    /// attribute.
    pub fn to_dot(&self) -> String {
        let quoted =
            |text: &str| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
        let id = |resource: &Resource| {
            quoted(&format!(
                "{}: {}",
                self.owner(resource.emitter),
                resource.name
            ))
        };
        let mut dot = String::from("digraph scene {\n  rankdir=LR;\n  node [fontname=sans];\n");
        let resources: BTreeSet<&Resource> = self
            .nodes
            .iter()
            .flat_map(|node| node.reads.iter().chain(&node.writes))
            .collect();
        for resource in resources {
            _ = writeln!(
                dot,
                "  {} [shape={}];",
                id(resource),
                if resource.is_event { "diamond" } else { "oval" }
            );
        }
        for nodes in self
            .nodes
            .chunk_by(|a, b| (a.emitter, &a.stack) == (b.emitter, &b.stack))
        {
            let stack = format!("{}/{}", self.owner(nodes[0].emitter), nodes[0].stack);
            let path = |node: &FlowNode| quoted(&format!("{stack}/{}", node.name));
            _ = writeln!(
                dot,
                "  subgraph {} {{\n    label={};",
                quoted(&format!("cluster {stack}")),
                quoted(&stack)
            );
            nodes.iter().for_each(|node| {
                _ = writeln!(
                    dot,
                    "    {} [shape=box, label={}];",
                    path(node),
                    quoted(&node.name)
                )
            });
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
                node.writes
                    .iter()
                    .for_each(|written| _ = writeln!(dot, "  {} -> {};", path(node), id(written)));
            }
        }
        dot + "}"
    }
}
