//! Follows stack items across a save. Repeated names are numbered by position, so inserting a `drag`
//! turns the old `drag` into `drag_2`, and what was set by hand must move with it.

use std::collections::BTreeMap;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::program::{ItemOutline, Program};
use crate::source::hash_of;

/// The new path of each item whose path has changed, or `None` if the item is gone.
pub struct Renames(BTreeMap<String, Option<String>>);

impl Renames {
    pub fn new(old: &Program, new: &Program) -> Self {
        fn stacks(program: &Program) -> impl Iterator<Item = ((&str, &str), &[ItemOutline])> {
            program.outline.iter().map(|stack| {
                (
                    (program.flow.owner(stack.emitter), &*stack.name),
                    &*stack.items,
                )
            })
        }
        let new_stacks: BTreeMap<_, _> = stacks(new).collect();
        let pairs = stacks(old).flat_map(|(key, items)| {
            items.iter().zip(counterparts(
                items,
                new_stacks.get(&key).unwrap_or(&&[][..]),
            ))
        });
        let moved = pairs.filter(|(old, new)| new.is_none_or(|new| new.path != old.path));
        Self(
            moved
                .map(|(old, new)| (old.path.clone(), new.map(|new| new.path.clone())))
                .collect(),
        )
    }

    /// The new path of an item or of one of its inputs.
    pub fn apply(&self, path: &str) -> Option<String> {
        let (item, input) = path.split_at(if self.0.contains_key(path) {
            path.len()
        } else {
            path.rfind('/').unwrap_or(0)
        });
        self.0.get(item).map_or(Some(path.into()), |new| {
            Some(format!("{}{input}", new.as_ref()?))
        })
    }
}

/// Pairs the items that a diff finds unchanged, then those that moved, then those that were edited.
fn counterparts<'a>(old: &[ItemOutline], new: &'a [ItemOutline]) -> Vec<Option<&'a ItemOutline>> {
    let rules: [fn(&ItemOutline, &ItemOutline) -> bool; 3] = [
        |a, b| a.base_name == b.base_name && a.written == b.written,
        |a, b| a.base_name == b.base_name && a.doc == b.doc,
        |a, b| a.base_name == b.base_name || a.name == b.name,
    ];
    let mut found: Vec<Option<&ItemOutline>> = vec![None; old.len()];
    let [old_keys, new_keys] = [old, new].map(|items| {
        Vec::from_iter(
            items
                .iter()
                .map(|item| hash_of((&item.base_name, item.written))),
        )
    });
    for operation in capture_diff_slices(Algorithm::Myers, &old_keys, &new_keys) {
        if let (DiffTag::Equal, from, to) = operation.as_tag_tuple() {
            from.zip(to)
                .for_each(|(from, to)| found[from] = Some(&new[to]));
        }
    }
    let is_free = |item: &&ItemOutline| found.iter().flatten().all(|taken| taken.name != item.name);
    let mut unclaimed: Vec<_> = new.iter().filter(is_free).collect();
    for is_same in rules {
        for (item, slot) in old
            .iter()
            .zip(&mut found)
            .filter(|(_, slot)| slot.is_none())
        {
            *slot = unclaimed
                .iter()
                .position(|other| is_same(item, other))
                .map(|at| unclaimed.remove(at));
        }
    }
    found
}

/// A change made by hand that a save has replaced or removed.
pub struct Dropped {
    pub path: String,
    pub is_in_file: bool,
}

impl Dropped {
    pub fn notice(&self) -> String {
        let cause = if self.is_in_file {
            "the file changed it too"
        } else {
            "the scene no longer has it"
        };
        format!(
            "the value that was set by hand for `{}` is dropped, because {cause}",
            self.path
        )
    }
}
