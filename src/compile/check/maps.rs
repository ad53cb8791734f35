//! Loads a renderer's images: each from its own file, or all from a baked flipbook.

use super::binder::Binder;
use crate::compile::link::Linker;
use crate::data::{Bitmap, Flipbook, Texture};
use crate::module::Namespace;
use crate::scene::{self, Geometry, Map, Maps, Style};
use crate::source::{Diagnostic, Spanned};

pub struct BoundMaps {
    pub style: Style,
    pub maps: Maps<Texture>,
    /// WGSL for the properties that the scene does not set.
    pub defaults: Vec<(&'static str, String)>,
}

impl Binder<'_> {
    pub(super) fn maps(&mut self, written: &scene::Renderer) -> BoundMaps {
        let Linker { vfs, memo, .. } = self.linker;
        let baked = written.maps[Map::Color as usize]
            .as_ref()
            .filter(|name| Flipbook::is_named(&name.value));
        let maps = Map::ALL.map(|map| {
            let Spanned { value, span } = written.maps[map as usize]
                .as_ref()
                .filter(|_| map != Map::Color || baked.is_none())?;
            let path = vfs.beside(span, value);
            let bitmap = vfs.bytes(&path).and_then(|bytes| {
                Bitmap::decode(&bytes, &path.display().to_string(), map.is_color(), memo)
            });
            self.sink.accept(
                bitmap
                    .map(Texture::Bytes)
                    .map_err(|why| Diagnostic::error(span, why)),
            )
        });
        let mut bound = BoundMaps {
            style: written.style,
            maps,
            defaults: Vec::new(),
        };
        if let Some(Spanned { value, span }) = baked {
            let flipbook = match written.style.kind.geometry {
                Geometry::Quads | Geometry::Decals => {
                    Flipbook::load(&vfs.beside(span, value), written.style.lit, vfs, memo)
                }
                _ => Err(format!(
                    "a {} cannot play a flipbook; use a sprite or a decal",
                    written.style.kind.name
                )),
            };
            if let Some(flipbook) = self
                .sink
                .accept(flipbook.map_err(|why| Diagnostic::error(span, why)))
            {
                bound.play(
                    &flipbook,
                    self.scope.type_of(Namespace::Particle, "frame").is_some(),
                );
            }
        }
        bound
    }
}

impl BoundMaps {
    /// The renderer's own maps stay. `has_frame` says that a module counts the frames.
    fn play(&mut self, flipbook: &Flipbook, has_frame: bool) {
        let (file, style) = (&flipbook.file, &mut self.style);
        (style.frames, style.lit) = (
            [file.columns, file.rows],
            Some(flipbook.is_lit && !style.distorts),
        );
        if self.maps[Map::Motion as usize].is_none() {
            style.motion_scale = file.motion_scale;
        }
        let [color, emission] = [Some(flipbook.color.clone()), flipbook.emission.clone()]
            .map(|map| map.map(Texture::Floats));
        let [normal, motion, first, second] =
            flipbook.numbers.clone().map(|map| map.map(Texture::Bytes));
        for (own, baked) in self
            .maps
            .iter_mut()
            .zip([color, normal, emission, motion, first, second])
        {
            *own = own.take().or(baked);
        }
        // The first frame shows the state after one frame's time.
        let frame = format!("Particle.age * {:?} - 1.0", file.frames_per_second);
        let count = file.columns * file.rows;
        let frame = if file.loops {
            format!("{frame} + {count}.0")
        } else {
            format!("clamp({frame}, 0.0, {}.0)", count - 1)
        };
        self.defaults
            .extend((!has_frame).then_some(("frame", frame)));
        self.defaults.extend(
            (flipbook.aspect != 1.0)
                .then(|| ("scale", format!("vec3f({:?}, 1.0, 1.0)", flipbook.aspect))),
        );
    }
}
