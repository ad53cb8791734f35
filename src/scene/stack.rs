//! Reads a stack: names its items and puts them in order.

use super::table::{Node, Table};
use super::{Code, Item, Stack, value};
use crate::source::{Diagnostic, Diagnostics, Spanned, closest};

/// The keys of a stack item that are not inputs.
pub const ITEM_KEYS: [&str; 7] = ["module", "wgsl", "name", "enabled", "before", "after", "options"];

/// Where an item asks to stand.
struct Placement {
    neighbour: Spanned<String>,
    after: bool,
}

struct Entry {
    item: Item,
    /// Its name before repeats were numbered.
    base_name: String,
    placement: Option<Placement>,
}

pub fn read(parent: &mut Table<'_>, key: &'static str, sink: &mut Diagnostics) -> Stack {
    let mut entries: Vec<Entry> = parent.tables(key, sink).into_iter().filter_map(|table| entry(table, sink)).collect();
    number_repeats(&mut entries);
    let order = arrange(&entries, sink);
    let mut items: Vec<Option<Item>> = entries.into_iter().map(|entry| Some(entry.item)).collect();
    order.into_iter().filter_map(|index| items[index].take()).collect()
}

fn entry(mut table: Table<'_>, sink: &mut Diagnostics) -> Option<Entry> {
    let (code, span, default_name) = match (table.take("module"), table.take("wgsl")) {
        (Some(module), None) => {
            let reference = sink.accept(module.string())?.value;
            let stem = reference.rsplit(['/', '\\']).next().unwrap_or("").trim_end_matches(".wgsl").to_owned();
            (Code::Module(reference), module.span, stem)
        }
        (None, Some(wgsl)) => (Code::Scratch(sink.accept(wgsl.snippet())?), wgsl.span, "wgsl".into()),
        (Some(_), Some(wgsl)) => {
            sink.error(&wgsl.span, "a stack item has `module` or `wgsl`, not both");
            return None;
        }
        (None, None) => {
            let misspelt = table.rest().into_iter().find(|(key, _)| closest(&key.value, ["module", "wgsl"]).is_some());
            sink.push(match misspelt {
                Some((key, _)) => Diagnostic::error(&key.span, format!("unknown key `{}` in a stack item", key.value))
                    .suggest(&key.value, ["module", "wgsl"]),
                None => Diagnostic::error(&table.span, "a stack item needs the key `module` or `wgsl`"),
            });
            return None;
        }
    };
    let name = table.optional("name", sink, Node::name).map_or(default_name, |name| name.value);
    let enabled = table.optional("enabled", sink, Node::boolean).unwrap_or(true);
    let placement = match (table.optional("before", sink, Node::string), table.optional("after", sink, Node::string)) {
        (Some(_), Some(after)) => {
            sink.error(&after.span, "a stack item has `before` or `after`, not both");
            None
        }
        (before, after) => {
            let is_after = after.is_some();
            before.or(after).map(|neighbour| Placement { neighbour, after: is_after })
        }
    };
    if let Some(options) = table.take("options") {
        sink.error(&options.span, "the key `options` is reserved for a later release");
    }
    let inputs = table.rest().into_iter().map(|(key, node)| (key, value::input(&node, sink))).collect();
    Some(Entry { base_name: name.clone(), item: Item { name, code, span, enabled, inputs }, placement })
}

fn number_repeats(entries: &mut [Entry]) {
    for index in 0..entries.len() {
        let base = entries[index].base_name.clone();
        if entries[..index].iter().any(|earlier| earlier.base_name == base) {
            let mut numbered = (2..).map(|number| format!("{base}_{number}"));
            let free = numbered.find(|name| entries.iter().all(|other| other.item.name != *name));
            entries[index].item.name = free.unwrap_or(base);
        }
    }
}

/// The entries' indices in running order.
fn arrange(entries: &[Entry], sink: &mut Diagnostics) -> Vec<usize> {
    let mut order = Vec::new();
    let mut waiting = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        match entry.placement.as_ref().and_then(|place| Some((place, sink.accept(find(entries, &place.neighbour))?))) {
            Some((placement, neighbour)) => waiting.push((index, placement, neighbour)),
            None => order.push(index),
        }
    }
    // Items that follow one neighbour keep their order in the file.
    let mut followers: Vec<(usize, usize)> = Vec::new();
    while let Some(ready) = waiting.iter().position(|(_, _, neighbour)| order.contains(neighbour)) {
        let (index, placement, neighbour) = waiting.remove(ready);
        let last_follower = followers.iter().rfind(|(of, _)| placement.after && *of == neighbour);
        let anchor = last_follower.map_or(neighbour, |(_, follower)| *follower);
        let at = order.iter().position(|placed| *placed == anchor).unwrap_or(0);
        order.insert(at + usize::from(placement.after), index);
        followers.extend(placement.after.then_some((neighbour, index)));
    }
    for (index, placement, _) in waiting {
        sink.error(&placement.neighbour.span, "these `before` and `after` keys go round in a circle");
        order.push(index);
    }
    order
}

fn find(entries: &[Entry], name: &Spanned<String>) -> Result<usize, Diagnostic> {
    let repeats = entries.iter().filter(|entry| entry.base_name == name.value).count();
    if repeats > 1 {
        let message = format!("`{}` is ambiguous: {repeats} items of this stack are called that", name.value);
        return Err(Diagnostic::error(&name.span, message).note("give the one that you mean a `name`"));
    }
    entries.iter().position(|entry| entry.item.name == name.value).ok_or_else(|| {
        Diagnostic::error(&name.span, format!("this stack has no item `{}`", name.value))
            .suggest(&name.value, entries.iter().map(|entry| entry.item.name.as_str()))
    })
}
