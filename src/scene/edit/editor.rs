//! Finds where the parts of a scene are written, and sets their keys.

use std::sync::Arc;

use super::document::{self, Document, Route};
use super::keys;
use crate::scene::model::{EmitterId, EngineModule, Item, ItemCode, Scene, Stack, StackId};
use crate::scene::read::read_text;
use crate::source::{Diagnostics, Memo, SourceFile, Span, Vfs, did_you_mean};

pub struct Editor<'a> {
    pub vfs: &'a Vfs,
    pub scene: Scene,
}

/// A stack of an emitter, or with `None` of the system.
#[derive(Clone, Copy)]
pub struct StackRef<'a> {
    pub emitter: Option<EmitterId>,
    pub id: StackId,
    pub name: &'a str,
    pub items: &'a Stack,
}

#[derive(Clone, Copy)]
pub enum Part<'a> {
    User,
    System,
    Camera,
    Collider(usize),
    Emitter(EmitterId),
    /// Also stands for the stage, the handler or the renderer that has the stack.
    Stack(StackRef<'a>),
    Item(StackRef<'a>, &'a Item),
}

/// The index of a name. The error suggests another.
pub fn position<'a>(
    what: &str,
    name: &str,
    names: impl Iterator<Item = &'a str>,
) -> Result<usize, String> {
    let names: Vec<&str> = names.collect();
    let missing = || {
        format!(
            "there is no {what} `{name}`{}",
            did_you_mean(name, names.iter().copied())
        )
    };
    names
        .iter()
        .position(|known| *known == name)
        .ok_or_else(missing)
}

impl<'a> Editor<'a> {
    pub fn new(file: Arc<SourceFile>, vfs: &'a Vfs) -> Result<Self, String> {
        document::parse(&file.text)?;
        Ok(Self {
            vfs,
            scene: read_text(file, vfs, &Memo::default(), &mut Diagnostics::default()),
        })
    }

    /// An editor for the result of one step of an edit.
    pub fn then(&self, text: &str) -> Result<Self, String> {
        Self::new(self.scene.file.with_text(text), self.vfs)
    }

    pub fn text(&self) -> &str {
        &self.scene.file.text
    }

    pub fn document(&self) -> Result<Document<'_>, String> {
        document::parse(self.text())
    }

    pub fn has(&self, route: &Route) -> bool {
        self.document()
            .is_ok_and(|document| route.find(&document).is_some())
    }

    pub fn find(&self, path: &str) -> Result<Part<'_>, String> {
        let (scene, names) = (&self.scene, Vec::from_iter(path.split('/')));
        let emitters = scene
            .emitters
            .iter()
            .map(|emitter| emitter.name.value.as_str());
        let (emitter, stacks) = match names[..] {
            ["User"] => return Ok(Part::User),
            ["system"] => return Ok(Part::System),
            ["system", "camera"] => return Ok(Part::Camera),
            ["system", "colliders", name] => {
                return position(
                    "collider",
                    name,
                    scene
                        .colliders
                        .iter()
                        .map(|collider| collider.name.as_str()),
                )
                .map(Part::Collider);
            }
            ["system", ..] => (
                None,
                vec![
                    (StackId::SystemSpawn, "spawn", &scene.system_spawn),
                    (StackId::SystemUpdate, "update", &scene.system_update),
                ],
            ),
            _ => {
                let id = EmitterId::new(position("emitter", names[0], emitters)?);
                if names.len() == 1 {
                    return Ok(Part::Emitter(id));
                }
                (Some(id), scene.emitters[id].stacks().collect())
            }
        };
        let (id, name, items) = stacks[position(
            "stack or renderer",
            names[1],
            stacks.iter().map(|stack| stack.1),
        )?];
        let stack = StackRef {
            emitter,
            id,
            name,
            items,
        };
        if names.len() == 2 {
            return Ok(Part::Stack(stack));
        }
        let index = position(
            "item",
            &names[2..].join("/"),
            items.iter().map(|item| item.name.as_str()),
        )?;
        Ok(Part::Item(stack, &items.raw[index]))
    }

    /// The table of an emitter, or with `None` of the system.
    pub fn owner_route(&self, emitter: Option<EmitterId>) -> Route {
        match emitter {
            None => Route::default().key("system"),
            Some(_) if self.scene.is_lone_emitter => Route::default(),
            Some(id) => Route::default().key("emitter").index(id.index()),
        }
    }

    /// The table that has a value, unless that is in another file.
    pub fn table_with(&self, value: &Span) -> Option<Route> {
        (value.file == self.scene.file)
            .then(|| Route::to_table_with(self.document().ok()?.as_item(), value.range.start))?
    }

    /// The entry of `override` for something inherited. `stack` is that of an item.
    fn override_route(&self, emitter: Option<EmitterId>, stack: Option<&str>, name: &str) -> Route {
        let overrides = self.owner_route(emitter).key("override");
        let stacks = emitter
            .iter()
            .flat_map(|id| self.scene.emitters[*id].stacks());
        let namesakes = stacks.map(|(_, own, items)| {
            usize::from(own == name) + items.iter().filter(|item| item.answers_to(name)).count()
        });
        let is_unique = namesakes.sum::<usize>() == 1;
        match stack.map(|stack| overrides.key(&format!("{stack}/{name}"))) {
            Some(by_path)
                if self.has(&by_path) || !is_unique && !self.has(&overrides.key(name)) =>
            {
                by_path
            }
            _ => overrides.key(name),
        }
    }

    /// The table that has a stack: that of its owner, stage, handler or renderer.
    pub fn stack_owner_route(&self, stack: StackRef<'_>) -> Route {
        let Some(emitter) = stack.emitter.map(|id| &self.scene.emitters[id]) else {
            return self.owner_route(None);
        };
        let named = |list: &str| {
            let (list, document) = (
                self.owner_route(stack.emitter).key(list),
                self.document().ok()?,
            );
            let tables = document::children(list.find(&document)?);
            let index = tables.iter().position(|(_, table)| {
                table.get("name").and_then(|name| name.as_str()) == Some(stack.name)
            });
            Some(list.index(index?))
        };
        let own = match stack.id {
            StackId::Stage(_) => named("stage"),
            StackId::Handler(index) => {
                named("on_event").or_else(|| self.table_with(&emitter.handlers[index].event.span))
            }
            StackId::Material(index) => self
                .table_with(&emitter.renderers[index].span)
                .filter(|_| !emitter.renderers[index].keys.is_empty()),
            _ => Some(self.owner_route(stack.emitter)),
        };
        own.unwrap_or_else(|| self.override_route(stack.emitter, None, stack.name))
    }

    /// The table that holds an item's inputs.
    pub fn item_route(&self, stack: StackRef<'_>, item: &Item) -> Route {
        match item.code {
            ItemCode::Engine(EngineModule::Transform | EngineModule::ToWorld) => {
                self.owner_route(stack.emitter)
            }
            _ => self.table_with(&item.span).unwrap_or_else(|| {
                self.override_route(stack.emitter, Some(stack.name), &item.name)
            }),
        }
    }

    pub fn set(
        &self,
        path: &str,
        key: &str,
        inner: Option<&str>,
        value: Option<&str>,
    ) -> Result<String, String> {
        let table = match self.find(path)? {
            Part::User => Route::default().key("user"),
            Part::System => self.owner_route(None),
            Part::Camera if self.scene.is_lone_emitter => {
                return Err("this file is one emitter, not a scene, so it has no camera".into());
            }
            Part::Camera if !self.has(&Route::default().key("camera")) => {
                let gap = if self.text().ends_with('\n') {
                    "\n"
                } else {
                    "\n\n"
                };
                return self
                    .then(&format!("{}{gap}[camera]\n", self.text()))?
                    .set(path, key, inner, value);
            }
            Part::Camera => Route::default().key("camera"),
            Part::Collider(index) => Route::default().key("collider").index(index),
            Part::Emitter(id) => self.owner_route(Some(id)),
            Part::Stack(stack) => match self.with_default_renderer_written(stack)? {
                Some(editor) => return editor.set(path, key, inner, value),
                None => self.stack_owner_route(stack),
            },
            Part::Item(stack, item) => match self.with_material_as_table(stack)? {
                Some(editor) => return editor.set(path, key, inner, value),
                None => self.item_route(stack, item),
            },
        };
        let mut route = table.key(key);
        // A user value with a `range` keeps it.
        let has_range = path == "User" && self.has(&route.key("value"));
        if let Some(inner) = inner.or(has_range.then_some("value")) {
            route = route.key(inner);
        }
        match value {
            Some(value) => keys::set(self.text(), &route, value),
            None => keys::remove(self.text(), &route),
        }
    }
}
