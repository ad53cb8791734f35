//! Drawing an effect into the host's texture.

use glam::Vec3;
use wgpu::util::{TextureBlitter, TextureBlitterBuilder};

use super::{Effect, Error};
use crate::live::Running;
use crate::render::{self, Orbit};
use crate::scene;
use crate::sim::Viewpoint;

/// A perspective camera with y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera(scene::Camera);

impl Camera {
    /// `fov` is the vertical field of view in degrees.
    pub fn new(position: [f32; 3], target: [f32; 3], fov: f32) -> Self {
        Self(scene::Camera {
            position: position.into(),
            target: target.into(),
            fov,
        })
    }
}

/// The resources that were created for the last target.
#[derive(Default)]
pub struct BlitCache {
    /// With a view that does not decode sRGB.
    picture: Option<[wgpu::TextureView; 2]>,
    blitter: Option<((wgpu::TextureFormat, bool), TextureBlitter)>,
}

impl Effect {
    /// Draws the scene into a view of a whole texture. With no camera given, it uses the scene's
    /// camera. If the scene has none, it frames the particles, which waits for the GPU.
    ///
    /// The texture needs the usage `RENDER_ATTACHMENT`, one sample, and the same format as the
    /// view. A float format gets linear colours, and any other gets sRGB. Modules see the last
    /// camera that was given.
    pub fn draw(
        &mut self,
        target: &wgpu::TextureView,
        camera: Option<Camera>,
    ) -> Result<(), Error> {
        self.paint(target, camera, false)
    }

    /// Like `draw`, but without the sky and the ground, and blended over the texture's contents.
    pub fn draw_over(
        &mut self,
        target: &wgpu::TextureView,
        camera: Option<Camera>,
    ) -> Result<(), Error> {
        self.paint(target, camera, true)
    }

    fn paint(
        &mut self,
        target: &wgpu::TextureView,
        camera: Option<Camera>,
        is_over: bool,
    ) -> Result<(), Error> {
        if self.formats.is_some() {
            return Err(Error(
                "this effect was loaded with `formats`, so it is drawn by `record_draw`".into(),
            ));
        }
        let (gpu, format) = (self.session.gpu.clone(), target.texture().format());
        let size = [target.texture().width(), target.texture().height()];
        if camera.is_some_and(|Camera(camera)| {
            (camera.position - camera.target).normalize_or_zero() == Vec3::ZERO
                || !(1.0..=170.0).contains(&camera.fov)
        }) {
            return Err(Error(
                "a camera needs a position apart from its target, and a field of view from 1 to 170 degrees".into(),
            ));
        }
        self.warm_up()?;
        let orbit =
            match camera
                .map(|camera| camera.0)
                .or(self.running()?.simulation.program().camera)
            {
                Some(camera) => Orbit::from(camera),
                None => self.session.framing(size).map_err(Error)?,
            };
        let (
            Running {
                simulation,
                scene_renderer,
                ..
            },
            blit_cache,
        ) = (
            self.session.require_running().map_err(Error)?,
            &mut self.blit_cache,
        );
        simulation.viewpoint = camera
            .map(|Camera(camera)| Viewpoint::from(camera))
            .or(simulation.viewpoint.take());
        if scene_renderer.needs_measuring(simulation) {
            scene_renderer.measure(simulation, false).map_err(Error)?;
        }
        let drawn = gpu.with_error_scope(|| {
            blit_cache
                .picture
                .take_if(|[view, _]| view.texture().size() != target.texture().size());
            let [picture, encoded] = blit_cache.picture.get_or_insert_with(|| {
                let texture = render::color_texture(&gpu, size, render::FORMAT);
                [None, Some(render::FORMAT.remove_srgb_suffix())].map(|format| {
                    texture.create_view(&wgpu::TextureViewDescriptor {
                        format,
                        ..Default::default()
                    })
                })
            });
            scene_renderer.views.backdrop = if is_over {
                render::Backdrop::TRANSPARENT
            } else {
                render::Backdrop::SCENERY
            };
            scene_renderer.draw(simulation, &orbit, picture, 1.0, None);
            blit_cache
                .blitter
                .take_if(|(key, _)| *key != (format, is_over));
            let blend = if is_over {
                wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING
            } else {
                wgpu::BlendState::REPLACE
            };
            let (_, blitter) = blit_cache.blitter.get_or_insert_with(|| {
                (
                    (format, is_over),
                    TextureBlitterBuilder::new(&gpu.device, format)
                        .blend_state(blend)
                        .build(),
                )
            });
            let is_linear = format.is_srgb()
                || matches!(
                    format,
                    wgpu::TextureFormat::Rgba16Float
                        | wgpu::TextureFormat::Rgba32Float
                        | wgpu::TextureFormat::Rg11b10Ufloat
                );
            gpu.submit(|encoder| {
                blitter.copy(
                    &gpu.device,
                    encoder,
                    if is_linear { picture } else { encoded },
                    target,
                )
            });
        });
        drawn.map_err(|why| {
            self.blit_cache = BlitCache::default();
            Error(why)
        })
    }
}
