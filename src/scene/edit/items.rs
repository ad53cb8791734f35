//! Adds, moves and removes the items of a stack.

use super::document::{self, Route, quoted};
use super::editor::{Editor, Part, StackRef, position};
use super::lists::{self, Style};
use super::{Keys, Place, keys};
use crate::scene::model::{Item, ItemCode, Stack, StackId};

/// Without the two that stand for an emitter's transform, which are always first and last.
fn written_items(stack: &Stack) -> Vec<&Item> {
    stack
        .iter()
        .filter(|item| !matches!(item.code, ItemCode::Engine(_)))
        .collect()
}

/// What tells items apart while their numbered names shift.
fn identity(item: &Item) -> String {
    let inputs = item
        .inputs
        .iter()
        .map(|(key, value)| (&key.value, value.as_ref().map(|value| value.span.text())));
    format!(
        "{} {} {:?}",
        item.base_name,
        item.span.text(),
        Vec::from_iter(inputs)
    )
}

/// The index among the written items at which a new item would be.
fn index_for(stack: StackRef<'_>, place: &Place) -> Result<usize, String> {
    let (Place::Before(name) | Place::After(name)) = place;
    let found = position(
        "item",
        name,
        stack.items.iter().map(|item| item.name.as_str()),
    )?;
    let before = &stack.items.raw[..found + usize::from(matches!(place, Place::After(_)))];
    Ok(before
        .iter()
        .filter(|item| !matches!(item.code, ItemCode::Engine(_)))
        .count())
}

/// The `before` and `after` keys that could put an item between two neighbours.
fn placement_keys(others: &[&Item], index: usize) -> impl Iterator<Item = (String, String)> {
    let neighbours = [
        ("before", others.get(index)),
        ("after", index.checked_sub(1).map(|before| &others[before])),
    ];
    neighbours
        .into_iter()
        .filter_map(|(key, item)| Some((key.into(), quoted(&item?.name))))
}

const UNPLACEABLE: &str = "the `before` and `after` keys of this stack leave no way to put it there; give repeated items a `name`";

impl Editor<'_> {
    fn stack(&self, path: &str) -> Result<StackRef<'_>, String> {
        match self.find(path)? {
            Part::Stack(stack) => Ok(stack),
            _ => Err(format!(
                "`{path}` is not a stack; a stack's path is like `sparks/particle_update`"
            )),
        }
    }

    fn list_route(&self, stack: StackRef<'_>) -> Route {
        self.stack_owner_route(stack).key(match stack.id {
            StackId::Stage(_) | StackId::Handler(_) => "modules",
            StackId::Material(_) => "material",
            _ => stack.name,
        })
    }

    /// The list that an item is in, and its index there, unless it is inherited.
    pub fn entry_of(&self, item: &Item) -> Option<(Route, usize)> {
        self.table_with(&item.span)
            .filter(|_| !matches!(item.code, ItemCode::Engine(_)))?
            .in_list()
    }

    /// `material = "name"` has no table for inputs. `None` if there is nothing to change.
    pub fn with_material_as_table(&self, stack: StackRef<'_>) -> Result<Option<Self>, String> {
        let (list, document) = (self.list_route(stack), self.document()?);
        let name = list.find(&document).filter(|material| material.is_str());
        name.map(|name| {
            let table =
                document::inline_table(&[("module".into(), document::inline(self.text(), name))]);
            self.then(&keys::set(self.text(), &list, &table)?)
        })
        .transpose()
    }

    /// A material replaces the inherited one, and can be one item without a list.
    pub fn with_material_as_list(&self, stack: StackRef<'_>) -> Result<Option<Self>, String> {
        let (StackId::Material(_), Some(emitter)) = (stack.id, stack.emitter) else {
            return Ok(None);
        };
        if let Some(editor) = self
            .with_own_renderers(emitter, true)?
            .or(self.with_material_as_table(stack)?)
        {
            return Ok(Some(editor));
        }
        let (list, document) = (self.list_route(stack), self.document()?);
        let table = list
            .find(&document)
            .filter(|material| material.is_table_like());
        table
            .map(|table| {
                self.then(&keys::set(
                    self.text(),
                    &list,
                    &format!("[{}]", document::inline(self.text(), table)),
                )?)
            })
            .transpose()
    }

    /// Whether a stack has these items in another text. `None` stands for any item.
    fn has_order(&self, text: &str, stack: &str, order: &[Option<&Item>]) -> bool {
        self.then(text).is_ok_and(|editor| {
            let found = editor
                .stack(stack)
                .map(|stack| written_items(stack.items))
                .unwrap_or_default();
            let fits = |(wanted, found): (&Option<&Item>, &&Item)| {
                wanted.is_none_or(|wanted| identity(wanted) == identity(found))
            };
            found.len() == order.len() && order.iter().zip(&found).all(fits)
        })
    }

    /// The item is written where it runs. Only if inheritance or other items' `before` and `after`
    /// rule that out does it get such a key itself.
    pub fn add_item(
        &self,
        path: &str,
        item: &Keys,
        place: Option<&Place>,
    ) -> Result<String, String> {
        let stack = self.stack(path)?;
        if let Some(editor) = self.with_material_as_list(stack)? {
            return editor.add_item(path, item, place);
        }
        if stack.emitter.is_none() && !self.has(&self.owner_route(None)) {
            let text = document::with_section_at(self.text(), self.text().len(), "[system]\n");
            return self.then(&text)?.add_item(path, item, place);
        }
        let (others, list) = (written_items(stack.items), self.list_route(stack));
        let index = place.map_or(Ok(others.len()), |place| index_for(stack, place))?;
        let is_under_header = self
            .stack_owner_route(stack)
            .find(&self.document()?)
            .is_some_and(|owner| owner.is_table());
        let is_long = matches!(stack.id, StackId::ParticleSpawn | StackId::ParticleUpdate);
        let style = if is_long && is_under_header {
            Style::OneToALine
        } else {
            Style::OneLine
        };
        let length = lists::length(self.text(), &list)?;
        let in_list = |item: &&Item| {
            self.entry_of(item)
                .filter(|(own, _)| *own == list)
                .map(|(_, index)| index)
        };
        let at = others[index..].iter().find_map(in_list).unwrap_or(length);
        let plain = lists::insert_new(self.text(), &list, at, item, style)?;
        document::parse(&plain)?;
        let placed = placement_keys(&others, index).filter_map(|key| {
            lists::insert_new(
                self.text(),
                &list,
                length,
                &[&item[..], &[key]].concat(),
                style,
            )
            .ok()
        });
        let mut order: Vec<Option<&Item>> = others.iter().copied().map(Some).collect();
        order.insert(index, None);
        let found = [plain.clone()]
            .into_iter()
            .chain(placed)
            .find(|text| self.has_order(text, path, &order));
        // If the item is unreadable, the compiler will say why.
        let is_unreadable = || {
            self.has_order(
                &plain,
                path,
                &Vec::from_iter(others.iter().copied().map(Some)),
            )
        };
        found
            .or_else(|| is_unreadable().then(|| plain.clone()))
            .ok_or_else(|| UNPLACEABLE.into())
    }

    pub fn move_item(&self, path: &str, place: &Place) -> Result<String, String> {
        let Part::Item(stack, item) = self.find(path)? else {
            return Err(format!("`{path}` is not an item of a stack"));
        };
        let mut others = written_items(stack.items);
        let from = others.iter().position(|other| other.name == item.name);
        let from = from.ok_or_else(|| {
            format!(
                "`{}` stands for the emitter's transform, and cannot move",
                item.name
            )
        })?;
        let to = index_for(stack, place)?;
        let to = to - usize::from(to > from);
        others.remove(from);
        let mut order: Vec<Option<&Item>> = others.iter().copied().map(Some).collect();
        order.insert(to, Some(item));

        let table = self.item_route(stack, item);
        let unplaced = keys::remove(
            &keys::remove(self.text(), &table.key("before"))?,
            &table.key("after"),
        )?;
        let moved = self.entry_of(item).map(|(list, index)| {
            let in_list = |item: &&Item| {
                self.entry_of(item)
                    .filter(|(own, _)| *own == list)
                    .map(|(_, index)| index)
            };
            let at = others[to..]
                .iter()
                .find_map(in_list)
                .unwrap_or(lists::length(self.text(), &list)?);
            lists::move_entry(&unplaced, &list, index, at - usize::from(at > index))
        });
        let placed = placement_keys(&others, to)
            .filter_map(|(key, name)| keys::set(&unplaced, &table.key(&key), &name).ok());
        let stack_path = path.rsplit_once('/').map_or(path, |(stack, _)| stack);
        let unchanged = (from == to).then(|| self.text().to_owned());
        let mut candidates = unchanged
            .into_iter()
            .chain(moved.transpose()?)
            .chain([unplaced.clone()])
            .chain(placed);
        let found = candidates.find(|text| self.has_order(text, stack_path, &order));
        // An `override` is applied before the scene's own items exist, so it cannot name them.
        let by_moving_others = || {
            let own = others[from.min(to)..from.max(to)]
                .iter()
                .filter(|other| self.entry_of(other).is_some());
            let key = if to > from { "before" } else { "after" };
            own.map(|other| self.item_route(stack, other))
                .try_fold(self.text().to_owned(), |text, table| {
                    let text = keys::remove(
                        &keys::remove(&text, &table.key("before"))?,
                        &table.key("after"),
                    )?;
                    keys::set(&text, &table.key(key), &quoted(&item.name))
                })
                .ok()
                .filter(|text| self.has_order(text, stack_path, &order))
        };
        found
            .or_else(by_moving_others)
            .ok_or_else(|| UNPLACEABLE.into())
    }

    /// An inherited item cannot be taken out of its file, so it is disabled.
    pub fn remove_item(&self, stack: StackRef<'_>, item: &Item) -> Result<String, String> {
        if let ItemCode::Engine(_) = item.code {
            let (emitter, transform) = (
                self.owner_route(stack.emitter),
                ["position", "rotation", "scale", "jump_distance"],
            );
            return transform
                .iter()
                .try_fold(self.text().to_owned(), |text, key| {
                    keys::remove(&text, &emitter.key(key))
                });
        }
        match self.entry_of(item) {
            Some((list, index)) => lists::remove(self.text(), &list, index),
            None => keys::set(
                self.text(),
                &self.item_route(stack, item).key("enabled"),
                "false",
            ),
        }
    }
}
