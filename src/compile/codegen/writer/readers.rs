//! Generates reads of other particles. They use the published copies, to avoid data races.

use super::KernelWriter;
use crate::compile::check::{Call, Role};
use crate::compile::wgsl::{SEARCH, names};
use crate::module::Query;
use crate::program::{AttributeId, BufferKind};
use crate::scene::EmitterId;

use crate::compile::plan::Published;

impl KernelWriter<'_> {
    /// WGSL that gives an attribute of the published particle at `index`, or its default unless
    /// `exists`.
    pub(super) fn published(
        &mut self,
        emitter: EmitterId,
        (attribute, copy): (AttributeId, fn(AttributeId) -> Published),
        index: &str,
        exists: &str,
    ) -> String {
        let source = &self.plan.emitters[emitter];
        let column = &source.layout.columns[attribute];
        self.code.declare(&column.ty);
        let Some(start) = source.published.get(&copy(attribute)) else {
            return column.ty.literal(&column.default);
        };
        let (start, words) = (self.offset(BufferKind::Shared, *start), column.ty.words());
        column.ty.decode(|word| {
            format!(
                "select({}u, shared_data[{start} + ({index}) * {words}u + {word}u], {exists})",
                column.default[word]
            )
        })
    }

    /// Defines the functions for a unit's reader queries.
    pub(super) fn readers(&mut self, call: &Call, unit: usize) {
        for (input, emitter, query) in call.queries() {
            let (source, table) = (
                &self.plan.emitters[emitter],
                &self.plan.checked.symbols.emitters[emitter].particle,
            );
            let ids = table
                .with_role(Role::Id)
                .and_then(|id| source.published.get(&Published::Attribute(id)))
                .copied()
                .unwrap_or(0);
            let (count, ids) = (
                format!(
                    "shared_data[{}]",
                    self.offset(BufferKind::Shared, source.header.published_count)
                ),
                self.offset(BufferKind::Shared, ids),
            );
            // Other emitters see local particles in the world.
            let space = Some(emitter)
                .filter(|source| Some(*source) != self.spec.emitter)
                .and_then(|source| self.space_of(source));
            let name = names::reader(unit, input, query);
            let definition = match query {
                Query::Count => {
                    self.statement(format!("{name} = {count};"));
                    format!("var<private> {name}: u32;")
                }
                Query::IsOwn => format!("const {name} = {};", Some(emitter) == self.spec.emitter),
                Query::IsAhead => format!("const {name} = {};", Some(emitter) < self.spec.emitter),
                Query::Near => {
                    let grid = self
                        .params
                        .list(&source.neighbours.unwrap_or_default().words());
                    let sphere = space.map_or("center, radius".into(), |space| {
                        format!("untransform_point({space}.now, center), radius / max(abs({space}.now.scale), 1e-6)")
                    });
                    format!(
                        "fn {name}(center: vec3f, radius: f32) -> {SEARCH} {{ return start_search(grid_at({grid}), {count}, {sphere}); }}"
                    )
                }
                Query::Next => {
                    let next = "next_neighbour(search)";
                    let body = space.map_or(format!("return {next};"), |space| {
    format!("let found = {next}; if found {{ (*search).position = transform_point({space}.now, (*search).position); }} return found;")
                    });
                    format!("fn {name}(search: ptr<function, {SEARCH}>) -> bool {{ {body} }}")
                }
                Query::IdAt => format!(
                    "fn {name}(index: u32) -> u32 {{ return id_at({ids}, {count}, index); }}"
                ),
                Query::Has => {
                    format!(
                        "fn {name}(id: u32) -> bool {{ return index_of({ids}, {count}, id) != MISSING; }}"
                    )
                }
                Query::IndexOf => {
                    format!("fn {name}(id: u32) -> u32 {{ return index_of({ids}, {count}, id); }}")
                }
                Query::Attribute(attribute)
                | Query::AttributeAt(attribute)
                | Query::Found(attribute) => {
                    let copy = if matches!(query, Query::Found(_)) {
                        Published::Sorted
                    } else {
                        Published::Attribute
                    };
                    let Some(attribute) = table.find(attribute) else {
                        continue;
                    };
                    let mut published = |attribute| {
                        self.published(
                            emitter,
                            (attribute, copy),
                            "select(index, 0u, index == MISSING)",
                            "index != MISSING",
                        )
                    };
                    let mut value = published(attribute);
                    if let Some((space, place)) = space.zip(table.with_role(Role::Position)) {
                        let place = published(place);
                        value = self.in_world(&table.attributes[attribute], &value, &space, &place);
                    }
                    let ty = table.attributes[attribute].ty.wgsl();
                    let (key, index) = match query {
                        Query::Attribute(_) => ("id", format!("index_of({ids}, {count}, id)")),
                        Query::Found(_) => ("entry", "entry".into()),
                        _ => ("nth", format!("select(MISSING, nth, nth < {count})")),
                    };
                    format!(
                        "fn {name}({key}: u32) -> {ty} {{\n    let index = {index};\n    return {value};\n}}"
                    )
                }
            };
            self.code.line(definition);
        }
    }
}
