//! Reads a stack: names its items and puts them in order.

use serde_json::json;

use super::input;
use super::notes::{note, reference};
use super::table::{Node, Table};
use crate::scene::model::{Inputs, Item, ItemCode, ItemId, Stack};
use crate::source::{Diagnostic, Diagnostics, Span, Spanned, closest};

/// Where an item or a stage is placed, from its `before` or `after` key.
pub struct Placement {
    pub neighbour: Spanned<String>,
    pub after: bool,
}

impl Placement {
    /// `what` completes "… has `before` or `after`".
    pub fn read(table: &mut Table<'_>, what: &str, sink: &mut Diagnostics) -> Option<Self> {
        match (
            table.optional("before", sink, Node::string),
            table.optional("after", sink, Node::string),
        ) {
            (Some(_), Some(after)) => {
                sink.error(
                    &after.span,
                    format!("{what} has `before` or `after`, not both"),
                );
                None
            }
            (before, after) => {
                let is_after = after.is_some();
                before.or(after).map(|neighbour| Self {
                    neighbour,
                    after: is_after,
                })
            }
        }
    }
}

type Entry = (Item, Option<Placement>);

/// Adds the items under a key to those that the stack inherits.
pub fn extend(
    stack: &mut Stack,
    parent: &mut Table<'_>,
    key: &'static str,
    sink: &mut Diagnostics,
) {
    parent.describe(key, |_| {
        note(|| json!({"type": "array", "items": reference("item")}))
    });
    add(stack, parent.tables(key, sink), sink);
}

fn add(stack: &mut Stack, tables: Vec<Table<'_>>, sink: &mut Diagnostics) {
    let mut entries: Vec<Entry> = stack.drain(..).map(|item| (item, None)).collect();
    let inherited = entries.len();
    entries.extend(tables.into_iter().filter_map(|table| entry(table, sink)));
    for index in inherited..entries.len() {
        let base = entries[index].0.base_name.clone();
        if entries[..index]
            .iter()
            .any(|(earlier, _)| earlier.base_name == base || earlier.name == base)
        {
            entries[index].0.name = numbered(&base, |name| {
                entries.iter().any(|(other, _)| other.name == name)
            });
        }
    }
    *stack = arrange(entries, sink);
}

/// Replaces a stack, if the key is given. It may also hold one item, or only a module's name.
pub fn replace(
    stack: &mut Stack,
    parent: &mut Table<'_>,
    key: &'static str,
    sink: &mut Diagnostics,
) {
    parent.describe(key, |_| {
        note(
            || json!({"anyOf": [{"type": "string"}, reference("item"), {"type": "array", "items": reference("item")}]}),
        )
    });
    let Some(node) = parent.take(key) else { return };
    stack.clear();
    if let Ok(name) = node.string() {
        stack.push(Item::new(
            stem(&name.value),
            ItemCode::Module(name.value),
            name.span,
        ));
        return;
    }
    let nodes = node.array().unwrap_or_else(|_| vec![node]);
    let tables = nodes
        .iter()
        .filter_map(|node| sink.accept(node.table()))
        .collect();
    add(stack, tables, sink);
}

fn stem(module: &str) -> String {
    module
        .rsplit(['/', '\\'])
        .next()
        .unwrap_or("")
        .trim_end_matches(".wgsl")
        .into()
}

/// The first of `name_2`, `name_3`, … that is not taken.
pub fn numbered(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    (2..)
        .map(|number| format!("{name}_{number}"))
        .find(|name| !is_taken(name))
        .unwrap_or_default()
}

/// Applies one entry of an `override` to an inherited item.
pub fn change(stack: &mut Stack, id: ItemId, mut table: Table<'_>, sink: &mut Diagnostics) {
    let item = &mut stack[id];
    if let Some((code, span, _)) = code(&mut table, sink) {
        (item.code, item.span) = (code, span);
    }
    if let Some(name) = table.take("name") {
        sink.error(
            &name.span,
            "an inherited item keeps its name, since its random numbers depend on it",
        );
    }
    let mut placement = settings(item, table, sink);
    let entries = std::mem::take(stack)
        .into_iter_enumerated()
        .map(|(other, item)| (item, placement.take_if(|_| other == id)));
    *stack = arrange(entries.collect(), sink);
}

/// Sets an input, replacing any inherited value.
pub fn set_input(
    inputs: &mut Inputs,
    key: Spanned<String>,
    node: &Node<'_>,
    sink: &mut Diagnostics,
) {
    inputs.retain(|(inherited, _)| inherited.value != key.value);
    inputs.push((key, input::read(node, sink)));
}

/// What an item runs, where that is written, and the name that follows from it.
fn code(table: &mut Table<'_>, sink: &mut Diagnostics) -> Option<(ItemCode, Span, String)> {
    table.describe("wgsl", |node| drop(node.string()));
    match (table.take("module"), table.take("wgsl")) {
        (Some(module), None) => {
            let reference = sink.accept(module.string())?.value;
            let stem = stem(&reference);
            Some((ItemCode::Module(reference), module.span, stem))
        }
        (None, Some(wgsl)) => Some((
            ItemCode::Scratch(sink.accept(wgsl.snippet())?),
            wgsl.span,
            "wgsl".into(),
        )),
        (Some(_), Some(wgsl)) => {
            sink.error(&wgsl.span, "a stack item has `module` or `wgsl`, not both");
            None
        }
        (None, None) => None,
    }
}

fn entry(mut table: Table<'_>, sink: &mut Diagnostics) -> Option<Entry> {
    if !table.has("module") && !table.has("wgsl") {
        let misspelt = table
            .rest()
            .into_iter()
            .find(|(key, _)| closest(&key.value, ["module", "wgsl"]).is_some());
        sink.push(match misspelt {
            Some((key, _)) => Diagnostic::error(
                &key.span,
                format!("unknown key `{}` in a stack item", key.value),
            )
            .suggest(&key.value, ["module", "wgsl"]),
            None => Diagnostic::error(&table.span, "a stack item needs the key `module` or `wgsl`"),
        });
    }
    let (code, span, default_name) = code(&mut table, sink)?;
    let mut item = Item::new(
        table
            .optional("name", sink, Node::name)
            .map_or(default_name, |name| name.value),
        code,
        span,
    );
    let placement = settings(&mut item, table, sink);
    Some((item, placement))
}

/// Reads what an item and an override have in common.
fn settings(item: &mut Item, mut table: Table<'_>, sink: &mut Diagnostics) -> Option<Placement> {
    table.update("enabled", &mut item.enabled, sink, Node::boolean);
    let placement = Placement::read(&mut table, "a stack item", sink);
    if let Some(options) = table.take("options") {
        sink.error(
            &options.span,
            "the key `options` is reserved for a later release",
        );
    }
    table
        .rest()
        .into_iter()
        .for_each(|(key, node)| set_input(&mut item.inputs, key, &node, sink));
    placement
}

/// The items in running order.
fn arrange(entries: Vec<Entry>, sink: &mut Diagnostics) -> Stack {
    let mut order = Vec::new();
    let mut waiting = Vec::new();
    for (index, (_, placement)) in entries.iter().enumerate() {
        match placement
            .as_ref()
            .and_then(|place| Some((place, sink.accept(find(&entries, &place.neighbour))?)))
        {
            Some((placement, neighbour)) => waiting.push((index, placement, neighbour)),
            None => order.push(index),
        }
    }
    // Items that are placed after the same item keep their order in the file.
    let mut followers: Vec<(usize, usize)> = Vec::new();
    while let Some(ready) = waiting
        .iter()
        .position(|(_, _, neighbour)| order.contains(neighbour))
    {
        let (index, placement, neighbour) = waiting.remove(ready);
        let last_follower = followers
            .iter()
            .rfind(|(of, _)| placement.after && *of == neighbour);
        let anchor = last_follower.map_or(neighbour, |(_, follower)| *follower);
        let at = order
            .iter()
            .position(|placed| *placed == anchor)
            .unwrap_or(0);
        order.insert(at + usize::from(placement.after), index);
        followers.extend(placement.after.then_some((neighbour, index)));
    }
    for (index, placement, _) in waiting {
        sink.error(
            &placement.neighbour.span,
            "these `before` and `after` keys go round in a circle",
        );
        order.push(index);
    }
    let mut items: Vec<Option<Item>> = entries.into_iter().map(|(item, _)| Some(item)).collect();
    order
        .into_iter()
        .filter_map(|index| items[index].take())
        .collect()
}

fn find(entries: &[Entry], name: &Spanned<String>) -> Result<usize, Diagnostic> {
    let found: Vec<usize> = (0..entries.len())
        .filter(|index| entries[*index].0.answers_to(&name.value))
        .collect();
    match found[..] {
        [index] => Ok(index),
        [] => Err(Diagnostic::error(
            &name.span,
            format!("this stack has no item `{}`", name.value),
        )
        .suggest(
            &name.value,
            entries.iter().map(|(item, _)| item.name.as_str()),
        )),
        _ => {
            let message = format!(
                "`{}` is ambiguous: {} items of this stack are called that",
                name.value,
                found.len()
            );
            Err(Diagnostic::error(&name.span, message).note("give the one that you mean a `name`"))
        }
    }
}
