//! Reads an `[[emitter.stage]]`.

use super::input;
use super::stack::{self, Placement};
use super::table::{Node, Table};
use crate::scene::model::{MAX_ITERATIONS, Over, Stack, Stage};
use crate::source::{Diagnostic, Diagnostics};

/// Adds a stage. The first to have one of the `inherited` names changes that stage instead.
pub fn read(
    stages: &mut Vec<Stage>,
    inherited: &mut Vec<String>,
    mut table: Table<'_>,
    sink: &mut Diagnostics,
) {
    let name = table
        .required("name", sink, Node::name)
        .unwrap_or_else(|| table.span.holding(String::new()));
    let is_inherited = inherited
        .extract_if(.., |known| *known == name.value)
        .count()
        > 0;
    let index = stages
        .iter()
        .position(|stage| is_inherited && stage.name.value == name.value)
        .unwrap_or_else(|| {
            let over = name.span.holding(Over::Particles);
            stages.push(Stage {
                name,
                over,
                iterations: None,
                max_iterations: 64,
                once: false,
                enabled: true,
                modules: Stack::new(),
            });
            stages.len() - 1
        });
    change(stages, index, table, sink);
}

pub fn change(stages: &mut Vec<Stage>, index: usize, mut table: Table<'_>, sink: &mut Diagnostics) {
    let stage = &mut stages[index];
    table.update("over", &mut stage.over, sink, |node| {
        Ok(node.span.holding(match node.string()?.value.as_str() {
            "particles" => Over::Particles,
            "chains" => Over::Chains,
            grid => Over::Grid(grid.into()),
        }))
    });
    if let Some(node) = table.take("iterations") {
        stage.iterations = input::read(&node, sink);
    }
    table.update("max_iterations", &mut stage.max_iterations, sink, |node| {
        node.whole(1..=MAX_ITERATIONS)
    });
    table.update("once", &mut stage.once, sink, Node::boolean);
    table.update("enabled", &mut stage.enabled, sink, Node::boolean);
    stack::extend(&mut stage.modules, &mut table, "modules", sink);
    if let Some(Placement { neighbour, after }) = Placement::read(&mut table, "a stage", sink) {
        let stage = stages.remove(index);
        let found = stages
            .iter()
            .position(|other| other.name.value == neighbour.value)
            .ok_or_else(|| {
                Diagnostic::error(
                    &neighbour.span,
                    format!(
                        "no earlier or inherited stage is called `{}`",
                        neighbour.value
                    ),
                )
                .suggest(
                    &neighbour.value,
                    stages.iter().map(|stage| stage.name.value.as_str()),
                )
            });
        stages.insert(
            sink.accept(found)
                .map_or(index, |at| at + usize::from(after)),
            stage,
        );
    }
    table.finish("a stage", sink);
}
