//! Adds, duplicates and removes emitters, renderers and colliders.

use super::document::{self, Route, quoted};
use super::editor::{Editor, Part, StackRef, position};
use super::lists::{self, Style};
use super::{Keys, keys};
use crate::scene::model::{EmitterId, Renderer, StackId};
use crate::scene::read::{numbered, templates};
use crate::source::Span;

const BLANK_CAPACITY: u32 = 1000;

fn unused<'a>(name: &str, taken: impl Iterator<Item = &'a str>) -> String {
    let taken: Vec<&str> = taken.collect();
    // The copy of `sparks_2` is `sparks_3`.
    let stem = name
        .rsplit_once('_')
        .filter(|(_, number)| number.parse::<u32>().is_ok())
        .map_or(name, |(stem, _)| stem);
    if taken.contains(&name) {
        numbered(stem, |name| taken.contains(&name))
    } else {
        name.into()
    }
}

impl Editor<'_> {
    fn append(&self, list: &Route, keys: &Keys, style: Style) -> Result<String, String> {
        lists::insert_new(
            self.text(),
            list,
            lists::length(self.text(), list)?,
            keys,
            style,
        )
    }

    fn top_level_list(&self, key: &str) -> Result<Route, String> {
        match self.scene.is_lone_emitter {
            true => Err(format!(
                "this file is one emitter, not a scene, so it has no list `[[{key}]]`"
            )),
            false => Ok(Route::default().key(key)),
        }
    }

    fn unused_emitter_name(&self, name: &str) -> String {
        unused(
            name,
            self.scene
                .emitters
                .iter()
                .map(|emitter| emitter.name.value.as_str()),
        )
    }

    pub fn add_emitter(&self, name: &str, template: Option<&str>) -> Result<String, String> {
        let mut keys = vec![("name".into(), quoted(&self.unused_emitter_name(name)))];
        if let Some(template) = template {
            let paths = templates(self.vfs);
            let index = position(
                "template",
                template,
                paths.iter().filter_map(|path| path.file_stem()?.to_str()),
            )?;
            let text = &self.vfs.text(&paths[index])?.text;
            keys.extend(document::keys_of(text, document::parse(text)?.as_item()));
        } else {
            keys.push(("capacity".into(), BLANK_CAPACITY.to_string()));
        }
        self.append(&self.top_level_list("emitter")?, &keys, Style::Headers)
    }

    pub fn add_collider(&self, shape: &str) -> Result<String, String> {
        self.append(
            &self.top_level_list("collider")?,
            &vec![("shape".into(), quoted(shape))],
            Style::Headers,
        )
    }

    pub fn add_renderer(&self, path: &str, kind: &str) -> Result<String, String> {
        let Part::Emitter(emitter) = self.find(path)? else {
            return Err(format!("`{path}` is not an emitter"));
        };
        match self.with_own_renderers(emitter, false)? {
            Some(editor) => editor.add_renderer(path, kind),
            None => self.append(
                &self.renderers_route(emitter),
                &vec![("type".into(), quoted(kind))],
                Style::OneLine,
            ),
        }
    }

    fn renderers_route(&self, emitter: EmitterId) -> Route {
        self.owner_route(Some(emitter)).key("renderer")
    }

    /// A renderer's key for use in the scene's file. A path is relative to the file that holds it.
    fn copied_value(&self, key: &str, value: &Span) -> String {
        let folder = self
            .scene
            .file
            .path
            .parent()
            .unwrap_or(&self.scene.file.path);
        let path = value
            .text()
            .parse::<toml_edit::Value>()
            .ok()
            .and_then(|value| Some(value.as_str()?.to_owned()));
        let file = path
            .filter(|_| ["texture", "mesh"].contains(&key))
            .map(|path| self.vfs.beside(value, &path));
        match file.filter(|file| self.vfs.metadata(file).is_file) {
            Some(file) => quoted(
                &file
                    .strip_prefix(folder)
                    .unwrap_or(&file)
                    .to_string_lossy()
                    .replace('\\', "/"),
            ),
            None => value.text().into(),
        }
    }

    fn copied_keys(&self, renderer: &Renderer) -> Keys {
        let keys = renderer.keys.iter().filter(|(key, _)| key != "type");
        let keys = keys.map(|(key, value)| (key.clone(), self.copied_value(key, value)));
        [("type".into(), quoted(renderer.style.kind.name))]
            .into_iter()
            .chain(keys)
            .collect()
    }

    /// Any renderer in the scene replaces all the inherited ones, so those are copied before their
    /// list changes. `None` if there is nothing to copy.
    pub fn with_own_renderers(
        &self,
        emitter: EmitterId,
        with_default: bool,
    ) -> Result<Option<Self>, String> {
        let (list, renderers) = (
            self.renderers_route(emitter),
            &self.scene.emitters[emitter].renderers,
        );
        if lists::length(self.text(), &list)? > 0 || renderers[0].keys.is_empty() && !with_default {
            return Ok(None);
        }
        let mut text = self.text().to_owned();
        for (index, renderer) in renderers.iter().enumerate() {
            text = keys::remove(
                &text,
                &self
                    .owner_route(Some(emitter))
                    .key("override")
                    .key(&renderer.name),
            )?;
            text = lists::insert_new(
                &text,
                &list,
                index,
                &self.copied_keys(renderer),
                Style::OneLine,
            )?;
        }
        self.then(&text).map(Some)
    }

    /// An emitter without renderers is drawn with points, which have no table for keys.
    pub fn with_default_renderer_written(
        &self,
        stack: StackRef<'_>,
    ) -> Result<Option<Self>, String> {
        match (stack.emitter, stack.id) {
            (Some(emitter), StackId::Material(index))
                if self.scene.emitters[emitter].renderers[index]
                    .keys
                    .is_empty() =>
            {
                self.with_own_renderers(emitter, true)
            }
            _ => Ok(None),
        }
    }

    /// The list that a part is in, and its index there, once that is in the scene's own file.
    fn entry(&self, path: &str) -> Result<(Route, usize), String> {
        match self.find(path)? {
            Part::Emitter(id) => Ok((self.top_level_list("emitter")?, id.index())),
            Part::Collider(index) => Ok((self.top_level_list("collider")?, index)),
            Part::Stack(StackRef {
                emitter: Some(emitter),
                id: StackId::Material(index),
                ..
            }) => Ok((self.renderers_route(emitter), index)),
            Part::Item(_, item) => self
                .entry_of(item)
                .ok_or_else(|| format!("`{path}` is not written in this file")),
            _ => Err(format!(
                "`{path}` is not an item, a renderer, an emitter or a collider"
            )),
        }
    }

    fn with_own_entry(&self, path: &str) -> Result<Option<Self>, String> {
        match self.find(path)? {
            Part::Stack(StackRef {
                emitter: Some(emitter),
                id: StackId::Material(_),
                ..
            }) => self.with_own_renderers(emitter, true),
            Part::Item(stack, _) => self.with_material_as_list(stack),
            _ => Ok(None),
        }
    }

    pub fn remove(&self, path: &str) -> Result<String, String> {
        if let Some(editor) = self.with_own_entry(path)? {
            return editor.remove(path);
        }
        let (part, inherits) = (self.find(path)?, |id| {
            self.has(&self.owner_route(Some(id)).key("from"))
        });
        if let Part::Item(stack, item) = part {
            return self.remove_item(stack, item);
        }
        let (list, index) = self.entry(path)?;
        match (part, lists::length(self.text(), &list)?) {
            // Without the key, the inherited renderers would come back.
            (
                Part::Stack(StackRef {
                    emitter: Some(id), ..
                }),
                1,
            ) if inherits(id) => keys::set(self.text(), &list, "[]"),
            (Part::Stack(_), 1) => keys::remove(self.text(), &list),
            _ => lists::remove(self.text(), &list, index),
        }
    }

    pub fn duplicate(&self, path: &str) -> Result<String, String> {
        if let Some(editor) = self.with_own_entry(path)? {
            return editor.duplicate(path);
        }
        let (list, index) = self.entry(path)?;
        let text = lists::insert(
            self.text(),
            &list,
            index + 1,
            &lists::copy(self.text(), &list, index)?,
        )?;
        // Other parts are numbered when their names repeat.
        match self.find(path)? {
            Part::Emitter(_) => keys::set(
                &text,
                &list.index(index + 1).key("name"),
                &quoted(&self.unused_emitter_name(path)),
            ),
            _ => Ok(text),
        }
    }
}
