//! Loads the meshes that a renderer draws, with their materials and animations.

use std::sync::Arc;

use super::binder::Binder;
use crate::compile::link::Linker;
use crate::data::{Data, Model, ReadOptions};
use crate::mesh::{Mesh, SHAPES};
use crate::scene::{self, MeshKeys, Playing};
use crate::source::{Cause, Diagnostic, Span, Spanned};

pub struct BoundMesh {
    pub model: Arc<Model>,
    pub span: Span,
    /// Whether it is a source of `[data]`, whose points must lie on it.
    pub is_source: bool,
}

impl Binder<'_> {
    pub(super) fn meshes(&mut self, written: &scene::Renderer) -> Vec<BoundMesh> {
        let (keys, sphere) = (&written.mesh, [written.span.holding("sphere".into())]);
        let names = if keys.names.is_empty() {
            &sphere[..]
        } else {
            &keys.names
        };
        let mut meshes = Vec::new();
        for name in names {
            let mesh = self.mesh(name, keys);
            meshes.extend(self.sink.accept(mesh).flatten());
        }
        for BoundMesh { model, span, .. } in &meshes {
            // Mesh files often travel without their images, and must still be drawn.
            if keys.materials == Some(true) {
                model
                    .unread_images
                    .iter()
                    .chain(&model.unread_libraries)
                    .for_each(|why| self.sink.error(span, why));
            } else {
                let note = "the mesh is drawn without it; `materials = true` makes this an error, and `false` reads no images";
                self.sink.extend(model.unread_images.iter().map(|why| {
                    Diagnostic::warning(span, why)
                        .note(note)
                        .because(Cause::UnreadImage)
                }));
            }
        }
        let is_still =
            meshes.len() == names.len() && meshes.iter().all(|mesh| mesh.model.skin.is_none());
        if let Some(animation) = keys
            .animation
            .as_ref()
            .filter(|animation| is_still && animation.value != Playing::Nothing)
        {
            self.sink
                .error(&animation.span, "this renderer's mesh has no animation");
        }
        if let Some((key, _)) = written
            .properties
            .iter()
            .find(|(key, _)| is_still && key.value == "time")
        {
            self.sink.push(
                Diagnostic::warning(
                    &key.span,
                    "`time` has no effect, since this renderer plays no animation",
                )
                .note("name one with `animation`"),
            );
        }
        meshes
    }

    /// `None` if it names a source that has an error.
    fn mesh(
        &self,
        name: &Spanned<String>,
        keys: &MeshKeys,
    ) -> Result<Option<BoundMesh>, Diagnostic> {
        let (Linker { vfs, memo, .. }, Spanned { value: text, span }) = (self.linker, name);
        let sources = &self.scope.symbols.data;
        let source = sources
            .get(text.strip_prefix("Data.").unwrap_or(text))
            .filter(|_| !SHAPES.contains(&text.as_str()));
        let bound = |model| {
            Some(BoundMesh {
                model,
                span: span.clone(),
                is_source: source.is_some(),
            })
        };
        let at_name = |why: String| Diagnostic::error(span, why);
        let (path, mut options) = match source {
            Some(None) => return Ok(None),
            Some(Some(source)) => {
                let file = source.data.contents.mesh_file.as_ref();
                let file = file.ok_or_else(|| {
                    at_name(format!(
                        "`{text}` is a `{}`, not a `Mesh`",
                        source.data.kind.name
                    ))
                })?;
                (file.path.clone(), file.options.clone())
            }
            None if text.contains(['.', '/', '\\']) => {
                (vfs.beside(span, text), ReadOptions::default())
            }
            None => {
                let known = SHAPES.into_iter().chain(sources.keys().map(String::as_str));
                let shape = Mesh::named(name, vfs, memo)
                    .map_err(|error| at_name(error.message).suggest(text, known))?;
                return Ok(bound(Model::of_shape(&shape, memo)));
            }
        };
        let playing = keys.animation.as_ref().map(|animation| &animation.value);
        options.loops = keys.loops.unwrap_or(options.loops);
        if let Some(Playing::Named(name)) = playing {
            options.animation = Some(name.clone());
        }
        Mesh::load(&path, vfs, memo).map_err(at_name)?;
        let at_animation =
            |why| Diagnostic::error(keys.animation.as_ref().map_or(span, |key| &key.span), why);
        let plays = playing.map_or(source.is_some(), |playing| *playing != Playing::Nothing);
        let data = plays
            .then(|| Data::load(&path, &options, vfs, memo))
            .transpose()
            .map_err(at_animation)?;
        let skin = data.as_ref().map_or(Ok(None), |data| data.skin());
        let skin =
            skin.map_err(|why| at_animation(format!("cannot use {}: {why}", path.display())))?;
        Ok(bound(
            Model::load(&path, skin, keys.materials != Some(false), vfs, memo).map_err(at_name)?,
        ))
    }
}
